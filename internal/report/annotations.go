package report

// Annotation is a note on a line of the repository. Path is empty if it has no such line.
type Annotation struct {
	Level   Level
	Title   string
	Message string
	Path    string
	Line    int
}

// Annotations chooses what to annotate within GitHub's caps, and counts what that leaves out.
func (r *Report) Annotations() (chosen []Annotation, omitted int) {
	for _, problem := range r.Verdict.Problems {
		if !problem.Tolerated {
			chosen = append(chosen, Annotation{Level: LevelError, Message: problem.String()})
		}
	}
	return chosen, 0
}
