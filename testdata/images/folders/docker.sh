# Debian 13's Docker, unpacked and not installed, so that nothing starts it unasked.
mmdebstrap --quiet --variant=extract --include=docker.io,docker-cli,docker-buildx trixie tree
mkdir "$OUT"
cp tree/usr/sbin/{dockerd,docker-proxy} tree/usr/bin/{docker,docker-init,containerd,containerd-shim-runc-v2} tree/usr/libexec/docker/cli-plugins/docker-buildx "$OUT"
