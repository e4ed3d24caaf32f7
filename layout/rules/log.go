package rules

import "strings"

// Match is a rule whose symptom is in a log.
type Match struct {
	Rule    *Rule  `json:"rule"`
	Symptom string `json:"symptom"`
}

// plainQuotes undoes what a compiler in a UTF-8 locale does to its messages.
var plainQuotes = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)

// InLog lists the rules that can produce the errors in a CMake, clang or linker log. CMake's wrapping of lines makes no difference.
func InLog(log string) []Match {
	log = strings.Join(strings.Fields(plainQuotes.Replace(log)), " ")
	matches := []Match{}
	for _, rule := range All {
		for _, symptom := range rule.Symptoms {
			if strings.Contains(log, symptom) {
				matches = append(matches, Match{Rule: rule, Symptom: symptom})
				break
			}
		}
	}
	return matches
}
