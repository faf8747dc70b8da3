package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	events "github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// cached is a package on one Julia, and so one compile cache.
type cached struct {
	*testing.T
	version, dir string
}

func (c cached) command(name string, flags ...string) *run {
	c.Helper()
	r := prepare(c.T, c.version, c.dir, flags...)
	// Another --env would make it another run.
	r.cmd.Args = slices.DeleteFunc(r.cmd.Args, func(arg string) bool { return strings.HasPrefix(arg, "--env=SCRATCH=") })
	r.cmd.Env = append(r.cmd.Env, "SCRATCH="+r.scratch)
	r.cmd.Args = append(r.cmd.Args, "--report=jsonl="+r.file("events.jsonl"))
	r.cmd.Args[1] = name
	return r
}

// precompile returns what it printed.
func (c cached) precompile(flags ...string) string {
	c.Helper()
	r := c.command("precompile", flags...)
	if err := r.cmd.Run(); err != nil {
		c.Fatalf("%v\n%s", err, r.output.String())
	}
	return r.output.String()
}

func (r *run) cacheUse() events.CompileCache {
	r.Helper()
	lines := strings.Split(strings.TrimSpace(r.read("events.jsonl")), "\n")
	var last events.Event
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &last); err != nil {
		r.Fatal(err)
	}
	return *cmp.Or(last.CompileCache, &events.CompileCache{})
}

// imageFiles are those in the shared depot that were built for the package.
func (c cached) imageFiles() (files []string) {
	indexes, _ := filepath.Glob(filepath.Join(testjulia.SharedDepot(c.T), "scratchspaces/*/jlci/compiled/*/index.json"))
	uuid := strings.Split(project(c.T, "P"), `"`)[3]
	for _, index := range indexes {
		if text, _ := os.ReadFile(index); strings.Contains(string(text), uuid) {
			found, _ := filepath.Glob(filepath.Join(filepath.Dir(index), "JLCIImage_*", "*"))
			files = append(files, found...)
		}
	}
	return files
}

// editable is a package whose answer has one digit from each kind of thing that can be edited.
var editable = []struct{ kind, file, text string }{
	{"method", "src/method.jl", "@inline from_method(x) = x * %d"},
	{"constant", "src/constant.jl", "const CONSTANT = %d"},
	{"macro", "src/macro.jl", "macro digit() %d end"},
	{"type", "src/type.jl", "struct Wide; bytes::NTuple{%d,UInt8}; end"},
	{"preference", "LocalPreferences.toml", "[P]\ndigit = %d"},
	{"dependency", "Dep/src/Dep.jl", "module Dep\n@inline digit(x) = x * %d\nend"},
}

func newEditablePackage(t *testing.T) string {
	dependency := project(t, "Dep")
	uuid := strings.Split(dependency, `"`)[3]
	return newPackage(t, t.TempDir(), map[string]string{
		"Project.toml":     project(t, "P") + fmt.Sprintf("[deps]\nDep = %q\n", uuid),
		"Manifest.toml":    fmt.Sprintf("manifest_format = \"2.0\"\n[[deps.Dep]]\npath = \"Dep\"\nuuid = %q\nversion = \"0.1.0\"\n", uuid),
		"Dep/Project.toml": dependency,
		"src/P.jl": `module P
import Dep
foreach(name -> include(name * ".jl"), ["method", "constant", "macro", "type"])
const UUID = Base.PkgId(P).uuid
Base.record_compiletime_preference(UUID, "digit")
const PREFERENCE = Base.get_preferences(UUID)["digit"]
answer(x) = evalpoly(10, (from_method(x), CONSTANT, @digit, sizeof(Wide), PREFERENCE, Dep.digit(x)))
end`,
		"test/a.jl": `@testitem "answer" begin
    println("answer ", P.answer(1))
    @test iseven(sum(digits(P.answer(1))))
end`,
	})
}

// For more edits: go test ./cmd/jlci -run TestEditsAreNeverRunFromTheCache -timeout 0 -seed 100 -scripts 30
func TestEditsAreNeverRunFromTheCache(t *testing.T) {
	t.Parallel()
	for version, count := range map[string]uint64{"1.10": 2, "1.12": 6} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			c, random := cached{t, version, newEditablePackage(t)}, rand.New(rand.NewPCG(cmp.Or(*firstSeed, 1), count))
			digits := make([]int, len(editable))
			// An edit keeps the file's size and time.
			edit := func(index int) {
				digits[index] = (digits[index]+random.IntN(8))%9 + 1
				file := filepath.Join(c.dir, editable[index].file)
				before, statErr := os.Stat(file)
				testjulia.WriteFiles(t, c.dir, map[string]string{editable[index].file: fmt.Sprintf(editable[index].text, digits[index])})
				if statErr == nil && os.Chtimes(file, before.ModTime(), before.ModTime()) != nil {
					t.Fatal("cannot set the time of", file)
				}
			}
			check := func(flags ...string) *run {
				t.Helper()
				answer, sum := "", 0
				for _, digit := range digits {
					answer, sum = fmt.Sprint(digit, answer), sum+digit
				}
				r := c.command("run", flags...).exits(sum % 2)
				r.contains(text(r.item("answer", []result.Status{result.Passed, result.Failed}[sum%2]).Output), "answer "+strings.ReplaceAll(answer, " ", ""))
				return r
			}
			for index := range editable {
				edit(index)
			}
			order := random.Perm(len(editable))
			for step := range int(cmp.Or(*scriptCount, count)) {
				c.precompile()
				index := order[step%len(order)]
				edit(index)
				t.Logf("edited the %s: %v", editable[index].kind, digits)
				if use := check().cacheUse(); use.Outdated == 0 {
					t.Errorf("no image had the old code: %+v", use)
				}
				if use := check("--no-compile-cache").cacheUse(); use != (events.CompileCache{}) {
					t.Errorf("--no-compile-cache used %+v", use)
				}
			}
			if printed := c.precompile(); strings.Contains(printed, "Running") {
				t.Errorf("the tests had just run, and ran again:\n%s", printed)
			}
			if use := check().cacheUse(); use.Reused == 0 || use.Outdated > 0 {
				t.Errorf("the last run used %+v", use)
			}
		})
	}
}

// Each line that starts with "saw" must be the same with a cache and without.
var watchful = map[string]string{
	"src/P.jl": `module P
odd(::Val{V}, xs) where {V} = V isa Char ? length(xs) :
    -length(xs)
never() =
    1
@generated setting(x) = ENV["SETTING"]
through(x) = setting(x) * "!"
function describe end
end`,
	"ext/PProfile.jl": "module PProfile\nimport P, Profile\nP.describe(f::Profile.ProfileFormat) = f.mincount\nend",
	"test/a.jl": `@testitem "watches" begin
    loaded() = println("saw ", sort!(String.(nameof.(Base.loaded_modules_array()))), length(Base.loaded_modules), length(Base.pkgorigins))
    loaded()
    @test Base.get_extension(P, :PProfile) === nothing
    import Profile
    loaded()
    is_compiled(instance) = isdefined(instance, :cache) && instance.cache.invoke != C_NULL
    compiled(f) = count(is_compiled, collect(Base.specializations(only(methods(f)))))
    println("in images: ", compiled(P.odd), " ", compiled(P.describe), " ", compiled(P.through))
    values = ('a', (:b, 1.5), Base.Order.Reverse, 0x01, (; c=true), 1:2, Symbol("d e"), Vector{<:Real})
    calls = Any[(P.describe, Profile.ProfileFormat()); [(P.odd, Val(v), [1]) for v in values]]
    answers = Any[]
    for call in calls
        push!(answers, Base.invokelatest(call...))
    end
    println("saw ", answers, P.through(1))
end`,
}

func TestTheCacheChangesNothingButTime(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1.10", "1.12"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			c := cached{t, version, newPackage(t, t.TempDir(), watchful)}
			testjulia.WriteFiles(t, c.dir, map[string]string{
				"Project.toml": project(t, "P") + "[weakdeps]\nProfile = \"9abbd945-dff8-562f-b5e8-e1ebf5ef1b79\"\n[extensions]\nPProfile = \"Profile\"\n",
			})
			observe := func(inImages string, flags ...string) (*run, string) {
				t.Helper()
				r := c.command("run", append(flags, "--env=SETTING=new")...).exits(0)
				output := text(r.item("watches", result.Passed).Output)
				r.contains(output, "new!", "in images: "+inImages)
				lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return !strings.HasPrefix(line, "saw ") })
				return r, strings.Join(lines, "\n") + asJSON(r.results.Coverage)
			}
			c.precompile("--env=SETTING=old")
			_, want := observe("0 0 0", "--no-compile-cache")
			r, got := observe("8 1 0")
			r.contains(r.output.String(), fmt.Sprintf("Compile cache: reused %d methods", r.cacheUse().Reused))
			if got != want {
				t.Errorf("with the cache:\n%s\nwithout:\n%s", got, want)
			}

			// Julia 1.10 has other precompile caches under coverage, and so other images.
			if version == "1.10" {
				c.precompile("--env=SETTING=old", "--coverage")
			}
			_, wantCovered := observe("0 0 0", "--coverage", "--no-compile-cache")
			if r, got := observe("0 0 0", "--coverage"); got != wantCovered || len(r.results.Coverage) == 0 || r.cacheUse().Reused == 0 {
				t.Errorf("with %+v:\n%s\nwithout:\n%s", r.cacheUse(), got, wantCovered)
			}

			for _, file := range c.imageFiles() {
				if err := os.Truncate(file, 600); err != nil {
					t.Fatal(err)
				}
			}
			if _, got := observe("0 0 0"); got != want {
				t.Errorf("with a damaged cache:\n%s\nwithout:\n%s", got, want)
			}
		})
	}
}

func TestAFailedTestOfInferenceEmptiesTheCache(t *testing.T) {
	t.Parallel()
	c := cached{t, "1.12", newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl":  "module P\nunstable(x) = x > 0 ? x : nothing\nend",
		"test/a.jl": `@testitem "a" begin P.unstable(1); haskey(ENV, "CHECK") && @inferred P.unstable(1) end`,
	})}
	c.precompile()
	if use := c.command("run", "--env=CHECK=1").exits(1).cacheUse(); use.Reused == 0 || !use.Emptied || c.imageFiles() != nil {
		t.Errorf("it used %+v, and left %v", use, c.imageFiles())
	}
}

func TestAPackageThatCannotHaveAnImageKeepsTheOthers(t *testing.T) {
	t.Parallel()
	c := cached{t, "1.12", newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl":  "module P\ndouble(x) = 2x\n__init__() = @eval late() = 1\nend",
		"test/a.jl": `@testitem "a" begin @test P.double(0x01 // 0x02) == 1 end`,
	})}
	if printed := c.precompile(); !strings.Contains(printed, "could not be built") || !strings.Contains(printed, "The compile cache is incomplete") {
		t.Errorf("it printed:\n%s", printed)
	}
	if use := c.command("run").exits(0).cacheUse(); use.Reused == 0 {
		t.Errorf("the run used %+v", use)
	}
}
