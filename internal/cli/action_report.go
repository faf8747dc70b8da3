package cli

import (
	"context"
	"errors"
)

func reportResultsAction(context.Context, *action) error {
	return errors.ErrUnsupported
}
