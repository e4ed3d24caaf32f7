package layout_test

import (
	"fmt"
	"log"
	"os"

	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/snapshot"
)

func Example() {
	f, err := os.Open("../testdata/layouts/demo.snapshot")
	if err != nil {
		log.Fatal(err)
	}
	reported, err := snapshot.Read(f)
	if err != nil {
		log.Fatal(err)
	}
	report, err := layout.Inspect(reported.System, layout.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Toolkits[0], "-", report.Findings[0].Rule)

	plan, err := layout.Normalize(reported.System, layout.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Files()[0].Name, "->", plan.Files()[0].Value)
	// Output:
	// CUDA 12.9 at /opt/cuda - cuda-not-discoverable
	// /usr/local/cuda -> ../../opt/cuda
}
