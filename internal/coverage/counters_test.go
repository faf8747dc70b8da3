package coverage

import (
	"maps"
	"testing"
)

func TestATracefileMayHaveWindowsPaths(t *testing.T) {
	for _, path := range []string{`C:\pkg\src\P.jl`, `\\host\share\pkg\src\P.jl`} {
		file := &source{path: path, hits: map[int]int64{}}
		c := &collector{byPath: map[string]*source{path: file}}
		c.addTracefile("SF:" + path + "\r\nDA:2,3\r\nend_of_record\r\n")
		if !maps.Equal(file.hits, map[int]int64{2: 3}) {
			t.Errorf("%s: got %v", path, file.hits)
		}
	}
}
