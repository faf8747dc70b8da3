package ingest

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

const sourceExtensions = `\.(?:jl|go|py|rb|rs|php|java|kt|cs|swift|exs?|[cm]?[jt]sx?|c|cc|cpp|h|hpp)`

// placeSearchBytes is how far into a message its place is looked for.
const placeSearchBytes = 16 << 10

var (
	sourceName = regexp.MustCompile(sourceExtensions + `$`)
	// juliaPlace is the heading of one of Test's results. Only it shows where a path with spaces begins.
	juliaPlace = regexp.MustCompile(`(?m)(?:Test Failed|Error During Test) at (.+\.jl):(\d+)\r?$`)
	anyPlace   = regexp.MustCompile(`((?:file://|\b[A-Za-z]:)?[^\s"'()<>:]+` + sourceExtensions + `):(\d+)`)
	// goTestMarkers is what `go test` prints around a test's own output. Its timings would make equal failures look different.
	goTestMarkers = regexp.MustCompile(`(?m)^(?:=== (?:RUN|PAUSE|CONT|NAME) .*|\s*--- (?:FAIL|SKIP): .* \([\d.]+s\))(?:\n|$)`)
	// ReTestItems heads each failure of an item, and then its logs, with a line that holds a process id.
	itemFailureHeading = regexp.MustCompile(`(?m)^Error in testset ".*"(?: on worker \d+)?:\n`)
	itemLogsHeading    = regexp.MustCompile(`(?m)^(?:No )?Captured Logs for test .*(?:\n|$)`)
)

// sourceFile is name if that is a source file's path, else "". Tools put one in a suite's name or a case's class.
func sourceFile(name string) string {
	// Without a folder, any extension but .jl could be the end of a dotted class name. A Go package's name may end in .go.
	if strings.HasSuffix(name, ".jl") || strings.ContainsAny(name, `/\`) && !strings.HasSuffix(name, ".go") && sourceName.MatchString(name) {
		return name
	}
	return ""
}

// readFailures reads the <failure> and <error> elements of a test in the file at uri,
// and returns separately any captured output in them.
func readFailures(failureElements []*element, uri string) (messages []result.Message, output *string) {
	for _, failure := range failureElements {
		if own := ownMessages(failure); own != nil {
			messages = append(messages, own...)
			continue
		}
		texts := []string{failureText(failure)}
		if body := failure.content(); itemFailureHeading.MatchString(body) {
			sections := itemLogsHeading.Split(body, -1)
			texts, output = itemFailureHeading.Split(sections[0], -1), optional(strings.Join(sections[1:], ""))
		}
		for _, text := range texts {
			if text = strings.TrimSpace(text); text != "" {
				messages = append(messages, locatedMessage(text, uri))
			}
		}
	}
	if messages == nil {
		messages = []result.Message{{Message: "The test failed, and its JUnit file does not say how."}}
	}
	return messages, output
}

// failureText joins an element's message to its body, unless the body says the same.
func failureText(failure *element) string {
	summary, body := failure.attribute("message"), failure.content()
	for _, trace := range failure.named("stackTrace") {
		body += trace.content()
	}
	withoutSpace := func(text string) string { return strings.Join(strings.Fields(text), "") }
	// jlci's summary is a kind and an expression, from different lines, and may be shortened.
	kind, rest, _ := strings.Cut(strings.TrimSuffix(summary, "…"), ": ")
	if squeezed := withoutSpace(body); summary == "Failed" && body != "" || strings.Contains(squeezed, withoutSpace(kind)) && strings.Contains(squeezed, withoutSpace(rest)) {
		summary = ""
	}
	return strings.TrimSpace(goTestMarkers.ReplaceAllString(summary+"\n"+body, ""))
}

// locatedMessage takes the first place in text that is in the test's own file, else the first that can be found
// from the repository root.
func locatedMessage(text, uri string) result.Message {
	message := result.Message{Message: text}
	window := text[:min(len(text), placeSearchBytes)]
	for _, match := range append(juliaPlace.FindAllStringSubmatch(window, 1), anyPlace.FindAllStringSubmatch(window, -1)...) {
		found := sourceURI(match[1])
		line, _ := strconv.Atoi(match[2])
		if uri != "" && result.MayBeSameFile(found, uri) {
			message.URI, message.Line = uri, line
			// The test's own path may start at a package within the repository.
			if fromRoot, inside := rootsIn(found).Relative(found); inside && len(fromRoot) > len(uri) {
				message.URI = fromRoot
			}
			break
		}
		if message.URI == "" && strings.Contains(found, "/") && !strings.Contains(found, "node_modules/") && !strings.HasPrefix(found, "../") {
			message.URI, message.Line = found, line
		}
	}
	return message
}

// rootsIn knows only the root that uri itself shows, if it shows one.
func rootsIn(uri string) *result.Roots {
	if root := RunnerRoot(result.URIPath(uri)); root != "" {
		return result.RootsOf(nil, root)
	}
	return result.RootsOf(nil)
}
