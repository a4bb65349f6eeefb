#!/usr/bin/env bash
# The Debian package.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"
needs dpkg-deb
# It can depend only on Debian's LLVM.
anywarp info | grep '^Clang */usr/lib/llvm' >/dev/null || exit 77

cpack --config "$(dirname "$(command -v anywarp)")/../CPackConfig.cmake" -B "$PWD"
dpkg-deb --field anywarp_*.deb Depends >depends
for package in clang-22 lld-22 libllvm22 zlib1g libzstd1 'libstdc\+\+6'; do has "(^| )${package}[ ,]" depends; done

dpkg-deb --extract anywarp_*.deb root
# Those packages hold all that the programs load.
readelf -d root/usr/bin/* root/usr/lib/*.so root/usr/lib/anywarp/*.so root/usr/lib/anywarp/run/cpu/*.so.* | grep NEEDED >libraries
if grep -vE '\[(ld-linux|lib(c|m|pthread|gcc_s|stdc\+\+|z|zstd|LLVM|clang-cpp|anywarp_cpu)\.so)' libraries; then
  fail "the package does not depend on these"
fi
prints '' find root -type f,l -not -path '*anywarp*'
cat >program.cu <<'END'
__global__ void greet() { printf("hello\n"); }
int main() {
  greet<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
END
prints hello root/usr/bin/anywarp run program.cu
