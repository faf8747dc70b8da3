package plaintext

import "testing"

func TestEscapeCodesAreDropped(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\r\n":                   "red\n",
		"\x1b[?25l\x1b[38:5:1m\x1b[2 qa":             "a",
		"\x1b]8;;file:///Ü✜\x07Ü\x1b]8;;\x1b\\ \x9c": "Ü \x9c",
		"\x1b[1?ma<=>?\x1b]\x18\x1a\x07":             "a<=>?",
		"\x1b[1\x1b[0ma":                             "\x1b[1a",
		"\x1b]open\x1b[0ma":                          "\x1b]opena",
	} {
		if got := Of(text); got != want {
			t.Errorf("Of(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWhatIsNoWholeEscapeCodeIsKept(t *testing.T) {
	for _, text := range []string{
		"a\x1b", "a\x1b[", "a\x1b[31", "a\x1b[1\nm", "\x1b[é", "\x1b.b", "\x1b\x1b", "\x1b]never ended", "\x1b]two\nlines\x07",
		"\x1bPnot for a terminal\x1b\\", "\x1b \xff \x9b1m \xe2\x9c",
	} {
		if got := Of(text); got != text {
			t.Errorf("Of(%q) = %q", text, got)
		}
	}
}

func TestPrintable(t *testing.T) {
	const text = "é\t\n\x1b[1m\x00\x7f\u0085\xff|\r|\uFFFE\uFFFF|\u202e"
	const shared = "é\t\n␀\uFFFD\uFFFD\uFFFD|"
	for medium, want := range map[Medium]string{Log: shared + "\n|\uFFFD\uFFFD|\u202e", Markdown: shared + "␍|\uFFFE\uFFFF|\uFFFD"} {
		if got := medium.Printable(text); got != want {
			t.Errorf("medium %d: got %q, want %q", medium, got, want)
		}
	}
}
