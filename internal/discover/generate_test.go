package discover

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// grammar makes valid Julia that is hard on a scanner. In a rule, «X» stands for any choice of rule X,
// «N» for a number that is used once, and ´ for a backtick. Rules that refer to others come last.
var grammar = map[string][]string{
	"atom": {
		`x`, `y!`, `α`, `∂`, `1`, `2.5e-3`, `0xfe`, `1_0`, `2x`, `true`, `:end`, `:begin`, `:if`, `:function`, `:quote`, `:+`, `:(=)`,
		`x.end`, `(x. end)`, `x.begin`, `x.module`, `Base.:+`, `x.:end`, `var"end"`, `ending`, `if_`, `type`, `abstract`, `mutable`, `public`,
		`A'`, `A''`, `∂'`, `x[1]'`, `f(x)'`, `(A'*B')`, `[A' 'a']`, `'"'`, `'\''`, `'''`, `'\\'`, `'#'`, `'('`, `']'`, `'´'`, `' '`, `'é'`, `'\u2200'`, `'$'`,
		`(x∈'"':'z')`, `(x in '"':'z')`, `(x!='(')`, `(x==:end)`, `(a=>:end)`,
		`""`, `"end"`, `"a\"b"`, `"\\"`, `"#="`, `"\$("`, `"$x end"`, `"$(f("end"))"`, `"$(')')"`, `"$("$("(")")"`, `"it's"`,
		`raw"\""`, `raw"\\"`, `raw"$("`, `r"[(\"]"i`, `r"""a"b"""x`, `v"1.0"`, "\"\"\"\n@testitem \"in a string\" begin\n\"\"\"", `"""a"b""c"""`, `"""\""""`,
		`´echo "end´`, `´a \´ (´`, `´´´a ´ end´´´`, `´´`, `cmd´(´`,
		`x[begin]`, `x[end]`, `x[begin:end]`, `x[2end]`, `x[end-1, begin+1]`, `x[f(end)]`, `x[(begin+end)÷2]`, `x[end']`, `x[end:-1:begin]`,
		`x[[begin, end]]`, `x[:, end]`, `x[[end - i for i in a if p(i)]]`, `@view(x[begin:end])`, `@__MODULE__()`, `[]`, `f(x...)`,
		`:(@testitem "quoted" begin end)`, "(quote\n@testitem \"quoted\" begin end\nend)",
	},
	"expr": {
		`«atom»`, `«atom»`, `«atom»`, `«atom»`, `«atom»`,
		`(«expr» + «expr»)`, `(«expr» ? «expr» : «expr»)`, `f(«expr», k=«expr»; j=«expr»)`, `[«expr», «expr»]`, `[«expr» «expr»; «expr» «expr»]`,
		`T{«expr»}`, `(«expr», «expr»)`, "(«expr»,\n«expr» # end )\n)", `(x -> «expr»)`, `"a $(«expr») b"`, `"""$(«expr»)"""`, `:(«expr» + $x)`,
		`[«expr» for i in «expr»]`, `[i for i in a if p(«expr»)]`, `(i for i in «expr» for j in b if c)`, "sum(«expr»\nfor i in a\nif i > 1)",
		`Int[i for i in a[begin:end] if «expr»]`, `a[if c 1 else 2 end, if c; «atom» else 2 end]`, `[if c; «expr» else 2 end for i in a]`,
		`[begin «expr» end for i in a]`, `(«block»)`, `f(«block», 1)`, `a[let y = «expr»; y end]`,
		`(1:if c 1 else 2end)`, `(x = #= ( =# «expr»)`, `Expr[:(begin «expr» end)]`,
	},
	"block": {
		"begin\n«code»\nend", `begin «statement» end`, "if «expr»\n«code»\nelseif c\n«code»\nelse\n«code»\nend", "let a = «expr»\n«code»\nend",
		"for i in «expr», j = 1:2\n«code»\nend", "while «expr»\n«code»\nend", "try\n«code»\ncatch e\n«code»\nfinally\n«code»\nend",
		"function (a::T) where {T<:Real}\n«code»\nend", "map(«expr») do a\n«code»\nend", "quote\n«code»\nend",
	},
	"statement": {
		`function f end`, `abstract type T end`, `primitive type B <: Real 8 end`, `struct S end`, `z = «expr»`, `@test «expr» == «expr»`,
		`@test_throws E «expr»`, "mutable struct M{T}\na::T\nend", `using A: b, c`, `«block»`, `«block»`, `z = «block»`, "macro m(a)\n«code»\nend",
		"@testset \"t\" for i in a\n«code»\nend", "function g(a)\n«code»\nreturn :end\nend", `@. z = «expr»`, `Base.@time «expr»`,
		`(@simd ivdep for i in a; «expr» end)`,
	},
	"code": {
		``, `# end "`, `#= end #= " =# ( =#`, "#=\n@testitem \"commented\" begin\n=#", `#==#`, `«statement»`, `«statement»`, `«statement» # it's (`,
		"«statement»\n\n«code»", `«statement»; «statement»`, "«statement»\n«code»",
	},
	"name": {
		`"n«N»"`, `"n«N»"`, `"a::b #«N» /c"`, `" outer «N» "`, `"say \"«N»\""`, `"\$«N» \\ \t\x41\101\u00e9\U1F600"`, `"é«N» end"`,
		`"""a "«N»" b"""`, "\"\"\"\n    two\n\n      lines «N»\n    \"\"\"", "\"split \\\n   «N»\"", `("n«N»")`, "\"a\nb«N»\"",
	},
	"gap":   {` `, ` `, ` `, `  `, "\t", " #=\n=# ", ` #= begin =# `},
	"tags":  {`tags=[]`, `tags=[:a]`, `tags = [:a, :end, :é,]`, "tags=[\n:a, # one\n:b\n]", `tags=(:a, :b)`, `tags=[:a :b]`, "tags=\n[:var\"c\"]"},
	"setup": {`setup=[]`, `setup=[A]`, `setup = [A, B]`, `setup=(A,)`},
	"skip": {
		`skip=true`, `skip=false`, `skip=(true)`, `skip=Sys.iswindows()`, `skip=!f(x)`, `skip = VERSION < v"1.9"`, `skip=VERSION≥v"1.9"`, `skip=:(a > b)`,
		`skip = a ? b : c`, "skip=a &&\n!b", `skip=x isa T`, `skip=a in b`, `skip=@isdefined(x)`, `skip=a - b > -1`, `skip=f(«expr»)`, `skip=any(a) do b; b end`,
		`skip=begin true end`, `skip=ENV["a"] == "b"`,
	},
	"more": {`default_imports=false`, `default_imports = true`, `retries=2`, `retries=0x10`, `timeout=5`, `timeout=1_000`, `timeout=2.5`, `timeout=1e2`, `failfast=true`, `_id=f(«expr»)`},
	"body": {"begin\n«code»\nend", "begin\n«code»\nend", `begin end`, `begin «statement» end`, "begin # end\n    @testitem \"inner\" begin end\nend"},
	"definition": {
		`@testitem «name»«gap»«body»`, `@testitem «name»«gap»«tags»«gap»«body»`, `@testitem «name»«gap»«skip»«gap»«body»`,
		`@testitem«gap»«name»«gap»«setup»«gap»«skip»«gap»«more»«gap»«tags»«gap»«body»`, `@testitem «name» «more» «body»`,
		`@testitem(«name», «body»)`, "@testitem(\n«name»,\n«tags», «skip»,\n«body»,\n)",
		`@testmodule M«N»«gap»«body»`, `@testsnippet S«N» «body»`, `@testsnippet(S«N», «body»)`, "@testsetup module M«N»\n«code»\nend",
	},
	"line": {
		`import Base: +, ==`, `import Base.*`, `import Base.:-`, `import Base.⊆`, "import Base: in,\n<", `export ⊕, <:`, `const op = +`, `op = :(==)`, `op = :<=`,
		`op = ∘`, `@alias op = >=`, `c = (:)`, `f(x) = x...`, `x'`, `"just a string" * x`, "z = a +\n\nb", "\"a\n@testitem \"|>f",
	},
	"top": {
		`«definition»`, `«definition»`, `«definition»`, `«definition»`, `«definition»`, `«code»`, `«code»`, "«line»\n«definition»", "«line»\n«definition»",
		`«definition»; «definition»`, "\"doc\"\n«definition»", `"doc" «definition»`, `(«definition»)`, `begin «definition» end`,
		"using TestItems: @testitem,\n@testmodule", `export @testitem, f`, `TestItems.«definition»`, `c && «definition»`, "z =\n«definition»",
		"if c\n«definition»\nelse\n«definition»\nend", "@static if c\n«definition»\nend", "@testset \"t\" begin\n«definition»\nend",
		"for i in a\n«definition»\nend", "let\n«definition»\nend", "function h()\n«definition»\nend", "f() do\n«definition»\nend", "z = begin\n«definition»\nend",
		"quote\n«definition»\nend", "begin\n«tops»\nend", "module M\n«tops»\nend", "\"\"\"\ndoc $x\n\"\"\"\nbaremodule M\n«tops»\nend",
	},
	"tops": {`«top»`, "«top»\n«tops»", "«top»\n\n«tops»"},
}

type generator struct {
	*rand.Rand
	numbers int
}

func newGenerator(seed uint64, index int) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, uint64(index)))}
}

func (g *generator) file() string {
	source := g.expand("«tops»\n«definition»\n«tops»\n", 0)
	if g.IntN(4) == 0 {
		return strings.ReplaceAll(source, "\n", "\r\n")
	}
	return source
}

func (g *generator) expand(template string, depth int) string {
	before, rest, found := strings.Cut(template, "«")
	before = strings.ReplaceAll(before, "´", "`")
	if !found {
		return before
	}
	rule, after, _ := strings.Cut(rest, "»")
	if rule == "N" {
		g.numbers++
		return fmt.Sprint(before, g.numbers, g.expand(after, depth))
	}
	choices := grammar[rule]
	if depth > 7 && rule != "atom" {
		choices = choices[:1]
	}
	return before + g.expand(choices[g.IntN(len(choices))], depth+1) + g.expand(after, depth)
}
