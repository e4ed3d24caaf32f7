// Package config reads the policy file and the project file. Both are strict: nothing that is written in them is passed over.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/invopop/jsonschema"
	"go.yaml.in/yaml/v3"
)

// FormatVersion is the version of both files that this release reads. Leaving it out means 1.
const FormatVersion = 1

// maxSize is the largest file that is read.
const maxSize = 1 << 20

// Error is a mistake in a file.
type Error struct {
	File  string
	Cause error
}

func (e *Error) Error() string { return e.File + ": " + e.Cause.Error() }

func at(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

// load decodes a file into a struct, and has check look it over.
func load[T any](name string, check func(*T) error) (*T, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxSize+1))
	if err != nil {
		return nil, err
	}
	value := new(T)
	if err = decode(text, value); err == nil {
		err = check(value)
	}
	if err != nil {
		return nil, &Error{File: name, Cause: err}
	}
	return value, nil
}

var goTypeName = regexp.MustCompile(` into [\w.\[\]/]+`)

func decode[T any](text []byte, into *T) error {
	if len(text) > maxSize {
		return fmt.Errorf("it is larger than %d MiB", maxSize>>20)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, another yaml.Node
	err := decoder.Decode(&document)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty")
	case err != nil && strings.Contains(err.Error(), "expected comment or line break"):
		return fmt.Errorf("%w; put a range such as \">=12.4\" in quotes", err)
	case err != nil && bytes.Contains(text, []byte("```")):
		return fmt.Errorf("%w; remove the Markdown fence", err)
	case err != nil && bytes.Contains(text, []byte("\t")):
		return fmt.Errorf("%w; indent with spaces, not tabs", err)
	case err != nil:
		return err
	}
	if err := decoder.Decode(&another); !errors.Is(err, io.EOF) && (err != nil || another.Content[0].Tag != "!!null") {
		return at(another.Line, "a second document follows; keep one to a file")
	}
	if err := checkKeys(document.Content[0], reflect.TypeFor[T]()); err != nil {
		return err
	}
	if mismatch, ok := errors.AsType[*yaml.TypeError](document.Decode(into)); ok {
		return errors.New(goTypeName.ReplaceAllString(strings.Replace(mismatch.Errors[0], "cannot unmarshal", "this key does not take", 1), ""))
	}
	return document.Decode(into)
}

// checkKeys refuses unknown keys, and keys with nothing after them, which usually means lost indentation.
func checkKeys(node *yaml.Node, t reflect.Type) error {
	switch {
	case t.Kind() == reflect.Slice && node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			if err := checkKeys(item, t.Elem()); err != nil {
				return err
			}
		}
	case node.Kind == yaml.ScalarNode && (node.Tag == "!!null" || node.Value == "" && node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0):
		return at(node.Line, "a value is missing")
	case node.Kind == yaml.ScalarNode && !strings.HasPrefix(node.Tag, "!!"):
		return at(node.Line, "put a value that starts with ! in quotes")
	case node.Kind == yaml.MappingNode && t.Kind() == reflect.Struct && t != reflect.TypeFor[Word]():
		return checkFields(node, t)
	}
	return nil
}

func checkFields(node *yaml.Node, t reflect.Type) error {
	fields := map[string]reflect.Type{}
	var names []string
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			fields[name], names = field.Type, append(names, name)
		}
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if key.Value == "<<" {
			continue
		}
		if fields[key.Value] == nil {
			return at(key.Line, "unknown key %q; the nearest is %q", key.Value, Nearest(key.Value, names))
		}
		if err := checkKeys(pair[1], fields[key.Value]); err != nil {
			return err
		}
	}
	return nil
}

// Nearest is the choice that is spelled most like word.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(word[:min(len(word), 100)])
	return slices.MinFunc(choices, func(a, b string) int {
		return levenshtein.ComputeDistance(word, a) - levenshtein.ComputeDistance(word, b)
	})
}

// Word is a value exactly as it is written, so that 12.10 stays 12.10, with its line.
type Word struct {
	Text string
	Line int
}

// UnmarshalYAML implements [yaml.Unmarshaler].
func (w *Word) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return at(node.Line, "this key takes one value")
	}
	*w = Word{Text: strings.TrimSpace(node.Value), Line: node.Line}
	return nil
}

// JSONSchema describes a Word to the schema generator.
func (Word) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "number"}}}
}

// Words is a list, or one value.
type Words []Word

// UnmarshalYAML implements [yaml.Unmarshaler].
func (w *Words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode((*[]Word)(w))
	}
	*w = make(Words, 1)
	return node.Decode(&(*w)[0])
}

// JSONSchema describes Words to the schema generator.
func (Words) JSONSchema() *jsonschema.Schema {
	word := Word{}.JSONSchema()
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{word, {Type: "array", Items: word}}}
}

// each parses every value, also those that commas part.
func each[T any](words Words, parse func(string) (T, error)) ([]T, error) {
	var values []T
	for _, word := range words {
		for text := range strings.SplitSeq(word.Text, ",") {
			value, err := parse(strings.TrimSpace(text))
			if err != nil {
				return nil, at(word.Line, "%v", err)
			}
			values = append(values, value)
		}
	}
	return values, nil
}

// OneOf parses one of a few words.
func OneOf[T ~string](what string, allowed ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if slices.Contains(allowed, T(text)) {
			return T(text), nil
		}
		names := make([]string, len(allowed))
		for i, name := range allowed {
			names[i] = string(name)
		}
		return "", fmt.Errorf("%q is not %s; the nearest is %q", text, what, Nearest(text, names))
	}
}

// one parses a single optional value.
func one[T any](word Word, parse func(string) (T, error)) (value T, err error) {
	if word.Line == 0 {
		return value, nil
	}
	if value, err = parse(word.Text); err != nil {
		return value, at(word.Line, "%v", err)
	}
	return value, nil
}

func checkFormat(version Word) error {
	if version.Line != 0 && version.Text != fmt.Sprint(FormatVersion) {
		return at(version.Line, "format version %s is not one that this gpuroot reads, which is %d; upgrade gpuroot", version.Text, FormatVersion)
	}
	return nil
}
