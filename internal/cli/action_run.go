package cli

import (
	"context"
	"errors"
)

func runTestItemsAction(context.Context, *action) error {
	return errors.ErrUnsupported
}

func runAndReportAction(context.Context, *action) error {
	return errors.ErrUnsupported
}
