package discover

import (
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
)

// purpose is what a test/runtests.jl is for, as far as its source shows. The later of two values covers both.
type purpose int

const (
	// onlyLoads does no more than load packages and define items.
	onlyLoads purpose = iota
	// runsItemsOnly also hands the package's items to an item runner.
	runsItemsOnly
	// doesMore is anything else, and any doubt.
	doesMore
)

// purposeOf takes a nil file for one that cannot be read.
func purposeOf(owner *owner, file *syntax.File) purpose {
	if file == nil || len(file.SyntaxErrors)+len(file.StrayEnds) > 0 || len(possibleRunnerCalls(file)) > mostRunnerCalls {
		return doesMore
	}
	return runnerCalls{owner: owner, path: runtestsFile(owner.pkg), file: file}.purpose(file.Statements())
}

func (r runnerCalls) purpose(statements []syntax.Expr) purpose {
	found := onlyLoads
	for _, statement := range statements {
		if found = max(found, r.statementPurpose(statement)); found == doesMore {
			break
		}
	}
	return found
}

func (r runnerCalls) statementPurpose(statement syntax.Expr) purpose {
	if call, ok := statement.FunctionCall(); ok && r.runsOwnItems(call) {
		return runsItemsOnly
	}
	if inner, ok := statement.Statements(); ok {
		return r.purpose(inner)
	}
	call, isMacro := statement.Macro()
	switch {
	case statement.IsImport(), isMacro && syntax.IsDefinition(call.Name) && !call.Qualified:
		return onlyLoads
	case isMacro && call.Name == "run_package_tests" && !slices.ContainsFunc(call.Args(), isPositional):
		return runsItemsOnly
	case isMacro && call.Name == "testset":
		if args := call.Args(); len(args) > 0 && !slices.ContainsFunc(args[:len(args)-1], mayRunCode) {
			return r.statementPurpose(args[len(args)-1])
		}
	}
	return doesMore
}

func isPositional(arg syntax.Expr) bool {
	_, _, isKeyword := arg.Keyword()
	return !isKeyword
}

// mayRunCode is false for a test set's name, and for an option such as verbose=true.
func mayRunCode(arg syntax.Expr) bool {
	if _, value, ok := arg.Keyword(); ok {
		_, isBool := value.Bool()
		return !isBool
	}
	return !arg.IsString() || strings.Contains(arg.Source(), "$(")
}
