package protocol

import "reflect"

// OpenRepl is the argument of a Julia that `jlci repl` starts. julia/interactive/repl.jl declares the same fields.
type OpenRepl struct {
	Activate   Activate `field:"activate"`
	WorkingDir string   `field:"working_dir"`
	// Runtests is where the package's test/runtests.jl is, or would be.
	Runtests string `field:"runtests"`
	// Path and Name say what rerun() runs: the item of that name under Path, the whole file if Name is empty, or nothing.
	Path string `field:"path"`
	Name string `field:"name"`
	// Seed is the run's, from which each stream is derived.
	Seed int64 `field:"seed"`
	// Reread is a command that takes --path, --name and --seed. It prints a RunScript, or any DefineSetup and then a RunItem.
	Reread    []string `field:"reread"`
	HasPrompt bool     `field:"has_prompt"`
}

// Encode is the function of that name for this message, which never crosses the control channel.
func (m OpenRepl) Encode() []byte {
	return encodeMessage(reflect.ValueOf(m))
}
