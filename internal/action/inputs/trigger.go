package inputs

// Trigger is the kind of event that started a run, as far as prefixed inputs tell them apart.
type Trigger string

// NoTrigger is any other event, such as a schedule or a merge queue: no prefix applies.
const (
	NoTrigger Trigger = ""
	DraftPR   Trigger = "draft-pr"
	PR        Trigger = "pr"
	Main      Trigger = "main"
	Manual    Trigger = "manual-trigger"
)

// Triggers are those that have a prefix.
var Triggers = []Trigger{DraftPR, PR, Main, Manual}

// TriggerOf classifies a GitHub event; draft says whether its pull request is one.
func TriggerOf(event string, draft bool) Trigger {
	switch event {
	case "pull_request", "pull_request_target":
		if draft {
			return DraftPR
		}
		return PR
	case "push":
		return Main
	case "workflow_dispatch":
		return Manual
	}
	return NoTrigger
}

// Prefix starts the names of the inputs that apply to this trigger alone.
func (t Trigger) Prefix() string {
	if t == NoTrigger {
		return ""
	}
	return string(t) + "-"
}
