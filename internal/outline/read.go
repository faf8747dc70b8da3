package outline

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/textfile"
)

// Read outlines a script. A file that cannot be read is empty in it; running the script will say why.
func Read(script string) *Outline {
	r := &reader{Outline: &Outline{Files: map[string]*File{}}, functions: map[string]*Block{}, returned: map[*Set]string{}, isValueUsed: map[string]bool{}}
	r.Script = r.file(script)
	for i := 0; i < len(r.queue); i++ {
		r.scan(r.queue[i])
	}
	r.resolveCalls()
	for set, function := range r.returned {
		set.IsUsed = set.IsUsed || r.isValueUsed[function]
	}
	return r.Outline
}

type reader struct {
	*Outline
	queue     []*File
	scanned   syntax.File
	functions map[string]*Block
	// returned has the sets that end a function, with its name. isValueUsed has the names whose calls are assigned or passed on.
	returned    map[*Set]string
	isValueUsed map[string]bool
	// blocks has every one that was made.
	blocks []*Block
	// testFiles are the paths of the Julia files under the script's folder. They are listed when first needed.
	testFiles []string
}

// file queues a file, unless it is known.
func (r *reader) file(path string) *File {
	if r.Files[path] == nil {
		realPath, _ := paths.Real(path)
		file := &File{Path: path, RealPath: cmp.Or(realPath, path), includes: map[int][]*File{}}
		r.Files[path], r.queue, r.blocks = file, append(r.queue, file), append(r.blocks, &file.Block)
	}
	return r.Files[path]
}

func (r *reader) scan(file *File) {
	content, _ := textfile.Read(file.Path, syntax.MaxSize)
	r.scanned.Scan(string(content))
	file.Lines = strings.Count(r.scanned.Source, "\n") + 1
	r.read(r.scanned.Constructs(), scope{file: file, block: &file.Block, words: map[string]bool{}, runsAtOnce: true, isTop: true})
}

// include is the step for a pattern of syntax.Path in the file from.
func (r *reader) include(from *File, pattern string) Step {
	if !strings.Contains(pattern, "*") {
		target := filepath.FromSlash(pattern)
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(from.Path), target)
		}
		if paths.IsRegularFile(target) {
			return Step{Files: []*File{r.file(target)}}
		}
	}
	step := Step{IsComputed: true}
	for _, candidate := range r.listTestFiles() {
		// What is computed may be a folder too, so only the text after it must be in the file's name.
		name := path.Base(pattern)
		if strings.HasSuffix(filepath.Base(candidate), name[strings.LastIndex(name, "*")+1:]) && candidate != from.Path && candidate != r.Script.Path {
			step.Files = append(step.Files, r.file(candidate))
		}
	}
	return step
}

func (r *reader) listTestFiles() []string {
	if r.testFiles == nil {
		r.testFiles = []string{r.Script.Path}
		_ = filepath.WalkDir(filepath.Dir(r.Script.Path)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && paths.IsJuliaFile(path) {
				r.testFiles = append(r.testFiles, path)
			}
			return nil
		})
	}
	return r.testFiles
}

// resolveCalls turns each word that names a function with sets or includes into a call, and drops the others.
func (r *reader) resolveCalls() {
	callers := map[*Block][]*Block{}
	for _, b := range r.blocks {
		for _, step := range b.Steps {
			if function := r.functions[step.word]; function != nil {
				callers[function] = append(callers[function], b)
			}
		}
	}
	// spread gives the blocks that have something, or call one that does.
	spread := func(has func(*Block) bool) map[*Block]bool {
		found := map[*Block]bool{}
		for pending := slices.DeleteFunc(slices.Clone(r.blocks), func(b *Block) bool { return !has(b) }); len(pending) > 0; pending = pending[1:] {
			if b := pending[0]; !found[b] {
				found[b], pending = true, append(pending, callers[b]...)
			}
		}
		return found
	}
	hasTests := spread(func(b *Block) bool { return b.HasTests })
	leadsOn := spread(func(b *Block) bool {
		return slices.ContainsFunc(b.Steps, func(step Step) bool { return step.word == "" })
	})
	for _, b := range r.blocks {
		b.HasTests = hasTests[b]
		for i, step := range b.Steps {
			if function := r.functions[step.word]; leadsOn[function] {
				b.Steps[i] = Step{Line: step.Line, Function: function}
			}
		}
		b.Steps = slices.Clone(slices.DeleteFunc(b.Steps, func(step Step) bool { return step.word != "" }))
	}
}
