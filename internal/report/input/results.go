package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

// MaxFileSize is the size in bytes above which a file is refused unread.
const MaxFileSize = 1 << 30

// ReadResults reads one results file, whatever its name.
func ReadResults(path string) (*result.Result, error) {
	text, err := textfile.Read(path, MaxFileSize)
	if err != nil {
		return nil, err
	}
	var parsed result.Result
	if err := json.Unmarshal(bytes.TrimSpace(text), &parsed); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if parsed.Items == nil {
		return nil, fmt.Errorf("%s: %w", path, errors.New(`not a results file: it has no "testitems"`))
	}
	return &parsed, nil
}
