package consumer

import (
	"errors"
	"path"
	"regexp"

	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/tool"
)

// cmakeHIP models find_package(hip) and a program that links hip::device.
func cmakeHIP(c *configure) {
	dir := c.usePackage(cmake.Request{Name: "hip"}, "hip::device")
	if c.Get("HIP_PLATFORM") == "nvidia" {
		c.answer.Faults = nil
		c.failAsNVIDIA(c.failLater)
	}
	c.answer.Root = PackageRoot(dir)
}

// cmakeHSA models find_package(hsa-runtime64) and a program that links it.
func cmakeHSA(c *configure) {
	c.answer.Root = PackageRoot(c.usePackage(cmake.Request{Name: "hsa-runtime64"}, "hsa-runtime64::hsa-runtime64"))
}

var packageFolders = regexp.MustCompile(`/(lib(64)?(/\w+-linux-gnu)?|share)/cmake/[^/]+$`)

// PackageRoot is the prefix of the CMake package whose config file is in dir.
func PackageRoot(dir string) string {
	if root := packageFolders.ReplaceAllString(dir, ""); root != "" || dir == "" {
		return root
	}
	return "/"
}

func (c *configure) usePackage(request cmake.Request, target string) (dir string) {
	dir, err := c.FindPackage(request)
	var usage cmake.Usage
	if err == nil {
		usage, err = c.Generate(target, "CXX")
	}
	c.use(usage.Files...)
	c.report(err, c.fail)
	if usage.Unlinkable != nil {
		c.report(usage.Unlinkable, c.failLater)
	}
	return dir
}

var causeOfFailure = map[cmake.FailureKind]Cause{
	cmake.Fatal: PackageBroken, cmake.FileMissing: PackageBroken, cmake.PackageNotFound: PackageNotFound,
	cmake.PolicyTooOld: PolicyTooOld, cmake.IncludeMissing: PackagePathWrong, cmake.LibraryMissing: PackagePathWrong,
}

type recorder func(fault Fault, format string, args ...any)

// report records CMake's failure. Any other error has left a doubt already.
func (c *configure) report(err error, record recorder) {
	if failure, ok := errors.AsType[*cmake.Failure](err); ok {
		record(Fault{Cause: causeOfFailure[failure.Kind], Subject: failure.Subject, Path: failure.File}, "%s", failure.Message)
	}
}

func (c *configure) hipconfig() (tool.Hipconfig, bool) {
	return tool.RunHipconfig(c.View, c.Which("hipconfig"))
}

// failAsNVIDIA records that HIP is set up for NVIDIA's GPUs. Where the user asked for that, it is only not modelled.
func (c *configure) failAsNVIDIA(record recorder) {
	if c.Getenv("HIP_PLATFORM") != "" || c.cmakeSetting("HIP_PLATFORM").Origin+c.cmakeSetting("CMAKE_HIP_PLATFORM").Origin != 0 {
		c.Doubt("HIP on NVIDIA's platform is not modelled")
	}
	record(Fault{Cause: HIPPlatformNVIDIA, Subject: path.Clean(c.Which("hipconfig"))}, "hipconfig sees nvcc and no clang++, so it reports the nvidia platform")
}
