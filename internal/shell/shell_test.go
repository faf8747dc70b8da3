package shell

import "testing"

func TestQuoting(t *testing.T) {
	for word, want := range map[string][2]string{
		"":               {`''`, `''`},
		"--seed=5":       {`--seed=5`, `--seed=5`},
		"--env=A=b c":    {`--env=A='b c'`, `--env=A='b c'`},
		"--threads=2,1":  {`--threads='2,1'`, `--threads='2,1'`},
		"--a=it's":       {`--a='it'"'"'s'`, `--a='it''s'`},
		"--a=‘$(x)’":     {`--a="‘"'$(x)'"’"`, `--a='‘‘$(x)’’'`},
		`--a=\\host\x\`:  {`--a="\\"'\host\x'"\\"`, `--a='\\host\x\'`},
		"test/it's.jl":   {`t'est/it'"'"'s.jl'`, `t'est/it''s.jl'`},
		"my tests/$a.jl": {`'my tests/$a.jl'`, `'my tests/$a.jl'`},
	} {
		if got := [2]string{Portable.Quote(word), PowerShell.Quote(word)}; got != want {
			t.Errorf("%s: got %s, want %s", word, got, want)
		}
	}
}
