package images_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"

	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/images/imagestest"
)

// Programs that go on to the layout package pass its distill.Distiller here.
func Example() {
	ctx := context.Background()
	location, err := images.ParseSource("dir:../testdata/images")
	if err != nil {
		log.Fatal(err)
	}
	source, err := images.Open(ctx, location, images.Options{Distiller: imagestest.KeepText{}})
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	image, err := source.Read(ctx, "")
	if err != nil {
		fmt.Println(err)
		return
	}
	text, err := fs.ReadFile(image.Tree, "debian12-rocm.image")
	fmt.Printf("%q %v\n", text, err)
	// Output: "layer debian12-rocm\n" <nil>
}
