# The llvm-project sources of release $1, from Debian's source package.
mkdir -p lists/partial "$OUT"
cat >sources.list <<'LIST'
deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] MIRROR trixie main
LIST
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | head -n 1)
sed -i "s|MIRROR|$mirror|" sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
"${apt[@]}" update
"${apt[@]}" source --download-only "llvm-toolchain-$1"
tar --extract --file llvm-toolchain-*.orig.tar.xz --directory "$OUT" --strip-components=1 \
  --exclude='*/lldb' --exclude='*/mlir' --exclude='*/flang' --exclude='*/libcxx/test' --exclude='*/bolt' --exclude='*/polly'
