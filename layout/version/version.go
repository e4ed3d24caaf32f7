// Package version compares dotted version numbers.
package version

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// Version is a dotted number such as 12.9 or 3.25.1. The zero Version is unknown.
type Version []int

var dotted = regexp.MustCompile(`\d{1,9}(\.\d{1,9})*`)

// Find returns the first dotted number in text, or nil.
func Find(text string) Version {
	var v Version
	if match := dotted.FindString(text); match != "" {
		for field := range strings.SplitSeq(match, ".") {
			n, _ := strconv.Atoi(field) // the pattern admits only numbers that fit
			v = append(v, n)
		}
	}
	return v
}

// Parse accepts text that is one dotted number and nothing else.
func Parse(text string) (Version, bool) {
	if text == "" || dotted.FindString(text) != text {
		return nil, false
	}
	return Find(text), true
}

// Field returns field i, or 0 where there is none.
func (v Version) Field(i int) int {
	if i < len(v) {
		return v[i]
	}
	return 0
}

// Major is the first field.
func (v Version) Major() int { return v.Field(0) }

// Cut keeps at most the first n fields.
func (v Version) Cut(n int) Version { return v[:min(n, len(v))] }

// Compare orders versions, taking missing fields for 0.
func (v Version) Compare(other Version) int {
	for i := range max(len(v), len(other)) {
		if order := cmp.Compare(v.Field(i), other.Field(i)); order != 0 {
			return order
		}
	}
	return 0
}

// AtLeast reports whether v is the version with these fields, or a later one.
func (v Version) AtLeast(fields ...int) bool { return v.Compare(fields) >= 0 }

// Within reports whether v is a release of the series prefix, as 12.9.1 is of 12.9 and of 12.
func (v Version) Within(prefix Version) bool {
	return len(v) > 0 && v.Cut(len(prefix)).Compare(prefix.Cut(len(v))) == 0
}

func (v Version) String() string {
	fields := make([]string, len(v))
	for i, n := range v {
		fields[i] = strconv.Itoa(n)
	}
	return strings.Join(fields, ".")
}

// MarshalText writes the dotted form.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the dotted form.
func (v *Version) UnmarshalText(text []byte) error {
	*v = Find(string(text))
	return nil
}
