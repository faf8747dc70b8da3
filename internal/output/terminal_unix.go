//go:build unix

package output

import "os"

func enableEscapeCodes(*os.File) bool { return true }
