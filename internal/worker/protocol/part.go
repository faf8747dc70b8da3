package protocol

// The messages of a script of which only a part runs. They concern the script's own task alone.

// FileIncluded says that File is about to be evaluated, because of an include in From.
type FileIncluded struct {
	File string `field:"file"`
	From string `field:"from"`
}

// SetExpands asks, as a @testset is expanded, whether it could run. If it does not enter, it is left out of the code.
type SetExpands struct {
	// Parent is the id of the running set, or 0.
	Parent int `field:"parent"`
	// Name is its description, if that is a plain string.
	Name string `field:"name"`
	File string `field:"file"`
	Line int    `field:"line"`
	// IncludedFile is the file that is being evaluated.
	IncludedFile string `field:"included_file"`
}

// SetReached follows SetStarted, and asks whether the set's body is to run. A set in precompiled code does not ask.
type SetReached struct {
	Set int `field:"set"`
	// File, Line and IncludedFile are as in SetExpands.
	File         string `field:"file"`
	Line         int    `field:"line"`
	IncludedFile string `field:"included_file"`
	// NamesSets says that its body has a @testset or an include.
	NamesSets bool `field:"names_sets"`
}

// Answer is what the worker waits for after each of those two questions.
type Answer struct {
	Enters bool `field:"enters"`
	// IsWhole says that every set inside it runs, without a question.
	IsWhole bool `field:"is_whole"`
}
