package recipes_test

import (
	"fmt"
	"log"
	"os"

	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/recipes"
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
	base := recipes.Base{System: reported.System, Name: "demo", Partial: true}
	recipe, err := recipes.New(base, recipes.Options{LLVM: "22", Archs: []tool.Arch{"sm_90"}})
	if err != nil {
		log.Fatal(err)
	}
	_, err = recipe.Dockerfile()
	fmt.Println(recipe.Mode, recipe.Prefix, err)
	// Output: runtimes /opt/llvm-offload-22 <nil>
}
