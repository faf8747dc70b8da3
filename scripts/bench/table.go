//go:build unix

package main

import (
	"fmt"
	"strings"
)

// printHeading starts a Markdown table. A column whose name ends in a colon is aligned to the right.
func printHeading(caption string, columns ...string) {
	names, rule := make([]string, len(columns)), "|"
	for i, column := range columns {
		name, isRight := strings.CutSuffix(column, ":")
		if names[i] = name; isRight {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	fmt.Printf("\n%s\n\n", caption)
	printRow(names...)
	fmt.Println(rule)
}

func printRow(cells ...string) {
	for _, cell := range cells {
		fmt.Printf("| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	fmt.Println("|")
}

func inSeconds(seconds float64) string {
	return fmt.Sprintf("%.1f s", seconds)
}

func asRatio(ratio float64) string {
	return fmt.Sprintf("%.2f×", ratio)
}
