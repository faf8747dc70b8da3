package result

// TestCounts count single tests, such as each @test, as Julia's Test does.
type TestCounts struct {
	Passed  int64 `json:"passed"`
	Failed  int64 `json:"failed"`
	Errored int64 `json:"errored"`
	// Broken includes those of @test_skip.
	Broken int64 `json:"broken"`
}

// Add adds other to c.
func (c *TestCounts) Add(other TestCounts) {
	c.Passed += other.Passed
	c.Failed += other.Failed
	c.Errored += other.Errored
	c.Broken += other.Broken
}

// Total is the number of tests.
func (c TestCounts) Total() int64 {
	return c.Passed + c.Failed + c.Errored + c.Broken
}
