package option

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Defaults is a T whose options all have their defaults.
func Defaults[T any]() T {
	var options T
	for _, option := range Of[T]() {
		if option.Default != "" {
			if err := option.Set(&options, option.Default); err != nil {
				panic(err)
			}
		}
	}
	return options
}

// Set gives the option a value in the struct that options points to. A repeatable option gets one more.
func (o Option) Set(options any, text string) (err error) {
	switch field := reflect.ValueOf(options).Elem().FieldByIndex(o.field).Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		err = field.UnmarshalText([]byte(text))
	case *string:
		*field = text
	case *[]string:
		*field = append(*field, text)
	case *bool:
		*field, err = strconv.ParseBool(text)
	case *int:
		*field, err = strconv.Atoi(text)
	case *float64:
		*field, err = strconv.ParseFloat(text, 64)
	default:
		panic(fmt.Sprintf("an option cannot be a %T", field))
	}
	if err != nil {
		return fmt.Errorf("--%s %q: expected %s", o.Flag, text, o.Kind.Takes)
	}
	return nil
}

// Clear takes the option's values away, so that Set starts anew.
func (o Option) Clear(options any) {
	reflect.ValueOf(options).Elem().FieldByIndex(o.field).SetZero()
}

// Values are the option's values in the struct that options points to, as they would be typed. An empty string is none.
func (o Option) Values(options any) []string {
	switch value := reflect.ValueOf(options).Elem().FieldByIndex(o.field).Interface().(type) {
	case []string:
		return value
	case string:
		if value == "" {
			return nil
		}
		return []string{value}
	default:
		return []string{fmt.Sprint(value)}
	}
}

// Check refuses the first value that its option does not take, whichever front end set it.
func Check[T any](options *T) error {
	for _, option := range Of[T]() {
		values := option.Values(options)
		if len(values) == 0 && option.Default != "" {
			values = []string{""}
		}
		for _, value := range values {
			if err := option.check(value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o Option) check(value string) error {
	if o.Kind.Accepts != nil && !o.Kind.Accepts(value) {
		if o.isText {
			value = strconv.Quote(value)
		}
		return fmt.Errorf("--%s %s: expected %s", o.Flag, value, o.Kind.Takes)
	}
	if o.Kind.Parse != nil {
		if err := o.Kind.Parse(value); err != nil {
			return fmt.Errorf("--%s: %w", o.Flag, err)
		}
	}
	return nil
}

// RerunFlags are the flags, one word each, that give the options tagged rerun their values.
// Those that they have without a flag, as in unflagged, are left out.
func RerunFlags[T any](options, unflagged *T) []string {
	var words []string
	for _, option := range Of[T]() {
		values := option.Values(options)
		if !option.Rerun || slices.Equal(values, option.Values(unflagged)) {
			continue
		}
		if values == nil && !option.Repeatable {
			values = []string{""}
		}
		for _, value := range values {
			switch {
			case option.Kind.IsSwitch && value == "true":
				words = append(words, "--"+option.Flag)
			case option.Negatable:
				words = append(words, "--no-"+option.Flag)
			default:
				words = append(words, "--"+option.Flag+"="+value)
			}
		}
	}
	return words
}

// ApplyRerunFlags gives options the values in words, which came from RerunFlags. An option that no longer has
// its default keeps its value, or if it is repeatable has its own values last.
func ApplyRerunFlags[T any](options *T, words []string) error {
	all, defaults, given := Of[T](), Defaults[T](), *options
	recorded := defaults
	for _, word := range words {
		flag, value, hasValue := strings.Cut(word, "=")
		at := slices.IndexFunc(all, func(o Option) bool { return o.Rerun && (flag == "--"+o.Flag || o.Negatable && flag == "--no-"+o.Flag) })
		if at < 0 {
			return fmt.Errorf("this jlci does not know the recorded flag %q", flag)
		}
		if !hasValue {
			value = strconv.FormatBool(flag == "--"+all[at].Flag)
		}
		if err := all[at].Set(&recorded, value); err != nil {
			return err
		}
	}
	for _, o := range all {
		field, earlier := reflect.ValueOf(options).Elem().FieldByIndex(o.field), reflect.ValueOf(recorded).FieldByIndex(o.field)
		switch {
		case !o.Rerun:
		case o.Repeatable:
			field.Set(reflect.AppendSlice(earlier, field))
		case slices.Equal(o.Values(&given), o.Values(&defaults)):
			field.Set(earlier)
		}
	}
	return nil
}
