package result

import "testing"

func TestStrip(t *testing.T) {
	roots := RootsOf([]Leg{{Root: "/app"}, {Root: `D:\a\P\P`}})
	for text, want := range map[string]string{
		`at /app/test/a.jl:3 and /app/b.jl`: `at test/a.jl:3 and b.jl`,
		`at d:\a\P\P\test\a.jl:3`:           `at test/a.jl:3`,
		`"D:\\a\\P\\P\\test\\a.jl"`:         `"test/a.jl"`,
		`/usr/app/x /application/x`:         `/usr/app/x /application/x`,
	} {
		if got := roots.Strip(text); got != want {
			t.Errorf("Strip(%q) = %q, want %q", text, got, want)
		}
	}
}
