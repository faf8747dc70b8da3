//go:build unix && !linux && !darwin

package proc

// suspendWith cannot watch a child here, so Julia's prompt takes a second Ctrl-Z to suspend jlci too.
func suspendWith(int) {}
