package worker

import (
	"fmt"
	"testing"
)

func TestComparedValues(t *testing.T) {
	for evaluated, want := range map[string]string{
		`2 == 3`:                       `3 | 2`,
		`"a == b" == "\" == "`:         `"\" == " | "a == b"`,
		`'(' === ')'`:                  `')' | '('`,
		`:(a == b) == [1 2]'`:          `[1 2]' | :(a == b)`,
		`isequal([1, 2], (3, 4))`:      `(3, 4) | [1, 2]`,
		`isapprox(1.0, 2.0; atol = 1)`: `2.0 | 1.0`,
		"1 == 2\n     Context: i = 1":  `2 | 1`,
		`1 == 1 == 2`:                  ``,
		`1 > 2`:                        ``,
		`!(1 == 1)`:                    ``,
	} {
		got := ""
		if expected, actual := comparedValues("Test Failed\n  Expression: a == b\n   Evaluated: " + evaluated); expected != nil {
			got = fmt.Sprint(*expected, " | ", *actual)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", evaluated, got, want)
		}
	}
}

func TestWhichSideIsExpected(t *testing.T) {
	for want, expressions := range map[string][]string{
		"left": {
			`3 == f(1)`, `-1.5e-3 ≈ x`, `1.0f0 === x`, `0x1f == x`, `1 // 2 == x`, `2π ≈ x`, `1 + 2im == x`, `"a == b" == x`, `'c' == x`, `:ok == x.state`,
			`true == x`, `nothing === f()`, `[1, 2] == x`, `(1, "a", :b) == x`, `(a = 1, b = 2) == x`, `1:3 == x`, `Int[] == x`, `Float32[1 2; 3 4] == x`,
			`Dict("a" => 1) == x`, `v"1.2" == x`, `#= a.jl:1 =# @v_str("1.2") == x`, `isequal(missing, x)`, `isapprox(1.0, x; atol = 0.1)`,
			`≈(1.0, x, atol = 0.1)`, `expected == f(1)`, `expected_sum[i] == x`, `f(1) == actual`, `3 == expected`,
			`Int == f(1)`, `Vector{Int} === f(1)`, `Point == typeof(x)`, `zeros(2) == f.([1, 2])`,
		},
		"right": {
			`f(1) == 3`, `x == y`, `1 == 2`, `"a" == "b"`, `A[1] == x`, `x[1:n] == y`, `[x, 1] == y`, `2x == y`, `f("a") == y`, `x1 == y`, `T(1) == y`,
			`expected_value == 3`, `typeof(x) == T`, `zeros(n) == y`, `Int == Int64`, `Ainv[1, 1] == 1 / a`, `actual == x`, `a.e == y`, `isapprox(x, 1.0; atol = 0.1)`,
		},
	} {
		for _, expression := range expressions {
			if expected, _ := comparedValues("Test Failed\n  Expression: " + expression + "\n   Evaluated: left == right"); *expected != want {
				t.Errorf("%s: the expected value is on the %s", expression, *expected)
			}
		}
	}
}

func TestTolerancesAreNotPartOfAValue(t *testing.T) {
	expected, actual := comparedValues("Test Failed\n  Expression: ≈(0.5, x, atol = 0.1)\n   Evaluated: 0.5 ≈ 1 (atol=0.1)")
	if *expected != "0.5" || *actual != "1" {
		t.Errorf("got %s and %s", *expected, *actual)
	}
}

func TestValuesThatJuliaDoesNotRepeat(t *testing.T) {
	expected, actual := comparedValues("Test Failed at a.jl:1\n  Expression: [1, 2] == [1, 3]")
	if expected == nil || *expected != "[1, 3]" || *actual != "[1, 2]" {
		t.Errorf("got %v and %v", expected, actual)
	}
	if expected, _ := comparedValues("Test Failed at a.jl:1\n  Expression: ready && x == 1"); expected != nil {
		t.Errorf("%s was taken for a value", *expected)
	}
}
