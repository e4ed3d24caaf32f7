# The deb and rpm packages of "make dist".
name: gpuroot
arch: ${GOARCH}
version: ${VERSION}
maintainer: The gpuroot project
description: Predicts, repairs and builds on the CUDA and ROCm layouts of container images
section: devel
suggests: [isal]
contents:
  - {src: "${BINARY}", dst: /usr/bin/gpuroot, expand: true}
