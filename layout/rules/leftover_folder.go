package rules

var leftoverFolder = &Rule{
	Name:     "leftover-folder",
	Severity: Note,
	Cause: "A folder is named like a toolkit but holds none. Of the /opt/rocm-* folders clang tries only the highest, even " +
		"an empty one.",
	Fix: "Remove it.",
	check: func(s *Survey) []*Finding {
		var findings []*Finding
		for _, dir := range s.Inventory.Leftovers {
			findings = append(findings, found("%s holds no toolkit", dir).at(dir))
		}
		return findings
	},
}
