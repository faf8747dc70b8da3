package coverage

// Options say what is measured.
type Options struct{}
