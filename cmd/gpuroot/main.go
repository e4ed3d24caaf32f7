// Command gpuroot inspects, repairs and builds on the CUDA and ROCm layouts of container images.
package main

import (
	"os"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
