package format

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
)

func TestJUnitStaysBelowItsLimitAndKeepsEveryFailure(t *testing.T) {
	// Escaping makes this output four times as long.
	output := literal("start" + strings.Repeat("<é", 30_000) + "finish")
	var items []generatedItem
	for i := range 200 {
		items = append(items, generatedItem{name: literal(fmt.Sprint(i)), message: literal(fmt.Sprint("cause ", i)), output: output, status: statuses[i%2]})
	}
	text := render(t, "junit", eventsOf(items), Options{})
	var report struct {
		Cases []struct {
			Failure string `xml:"failure"`
			Output  string `xml:"system-out"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(text), &report); err != nil || len(report.Cases) != len(items) || len(text) >= 8<<20 || len(text) < 2<<20 {
		t.Fatalf("%d cases in %d bytes: %v", len(report.Cases), len(text), err)
	}
	for i, c := range report.Cases {
		if items[i].status == result.Failed && !strings.HasPrefix(c.Failure, items[i].message.raw) {
			t.Errorf("case %d has the failure %q", i, c.Failure)
		}
		if !strings.HasPrefix(c.Output, "start") || !strings.HasSuffix(c.Output, "finish") || !strings.Contains(c.Output, "bytes left out") {
			t.Errorf("case %d lacks an end of its output, or the count of what is gone", i)
		}
	}
}
