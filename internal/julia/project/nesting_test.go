package project

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Each text has one value at a known depth, after lines that could mislead a reader of strings or comments.
func TestNestingIsMeasuredAcrossAllForms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	key := func(depth int) string {
		text := "k"
		for range depth - 1 {
			text += pick(".k", ` . "a.b"`, `.'['`, `."\"."`)
		}
		return text
	}
	noise := strings.Repeat("[{.", 40)
	for range 500 {
		text := "x = " + pick(`"""\""" """`, `""""a"""""`, `'''a''''`, `'\'`, `""`, "\"\"\"\n"+noise+`"""`, "1.5 # '"+noise, "[1.5, [2.5],\n{a.b = 1}, {c = 2}]") + pick("\n", "\r\n")
		headerDepth, keyDepth := 1+random.IntN(14), 1+random.IntN(14)
		brackets := 1 + random.IntN(2)
		text += strings.Repeat("[", brackets) + key(headerDepth) + strings.Repeat("]", brackets) + "\n" + key(keyDepth) + " = "
		depth, value := headerDepth+keyDepth-1, "1.5"
		for range random.IntN(12) {
			if inner := random.IntN(6); inner == 0 {
				depth, value = depth+1, "[0.5, "+value+"]"
			} else {
				depth, value = depth+inner, "{z = 1, "+key(inner)+" = "+value+"}"
			}
		}
		text += value + "\ny = '''\n'''\n"
		_, err := DecodeTOML(text)
		if tooDeep := err != nil && strings.Contains(err.Error(), "nest deeper"); tooDeep != (depth > 32) || err != nil && !tooDeep {
			t.Fatalf("depth %d: got %v for\n%s", depth, err, text)
		}
	}
}

// The library copies a table's name for each of its keys.
func TestALongTableNameIsRefused(t *testing.T) {
	_, err := DecodeTOML("\n[" + strings.Repeat("a", 2000) + "]\nk = 1")
	if err == nil || !strings.Contains(err.Error(), "line 2: a key") {
		t.Errorf("got %v", err)
	}
}
