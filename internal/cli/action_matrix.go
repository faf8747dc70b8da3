package cli

import (
	"context"
	"errors"
)

func buildMatrixAction(context.Context, *action) error {
	return errors.ErrUnsupported
}
