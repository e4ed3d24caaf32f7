package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
)

var consumerFails = &Rule{
	Name:     "consumer-fails",
	Severity: Error,
	Cause:    "A tool fails for a reason that no other rule names.",
	Fix:      "Read the consumer's trail with -v.",
	explain:  func(_ *Survey, fault consumer.Fault) *Finding { return found("%s", fault.Message).at(fault.Path) },
}
