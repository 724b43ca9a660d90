# shellcheck shell=sh
# Finds the programs that a make target needs, and on Debian 12 and 13 installs the missing ones.
# This is shell because Python may be one of them.

say() {
    printf 'set-up: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

# Prints 12 or 13, and nothing on any other system.
debian_release() {
    sed -n 's/^\(1[23]\)\..*/\1/p' /etc/debian_version 2>/dev/null || true
}

# first_working NAME ARGUMENT...: prints the first NAME on the PATH that succeeds with these
# arguments. One that is too old, from pyenv or rustup, must not hide the system's.
first_working() (
    name=$1
    shift
    IFS=:
    for folder in $PATH; do
        if "$folder/$name" "$@" >/dev/null 2>&1; then
            printf '%s\n' "$folder/$name"
            exit 0
        fi
    done
    exit 1
)

find_python() {
    first_working python3 -c 'import ensurepip, ssl, sys; sys.exit(sys.version_info < (3, 11))'
}

find_cargo() {
    first_working cargo info --help
}

# gcc_finds COMPILER FILE: gcc prints the bare name of a library that it does not have.
gcc_finds() {
    [ -f "$("$1" -print-file-name="$2")" ]
}

has() {
    case $1 in
    python) find_python ;;
    cargo) find_cargo ;;
    certificates) [ -z "$(debian_release)" ] || [ -s /etc/ssl/certs/ca-certificates.crt ] ;;
    newlib) gcc_finds arm-none-eabi-gcc libc_nano.a ;;
    libc) gcc_finds gcc libc.so ;;
    gcc-for-amd64) gcc_finds x86_64-linux-gnu-gcc libc.so ;;
    gcc-for-arm64) gcc_finds aarch64-linux-gnu-gcc libc.so ;;
    gcc-for-armhf) gcc_finds arm-linux-gnueabihf-gcc libc.so ;;
    openssl-headers) echo '#include <openssl/core.h>' | gcc -E - ;;
    cmocka) gcc_finds gcc libcmocka.so ;;
    cryptopp) gcc_finds gcc libcryptopp.so ;;
    cryptopp-vectors) [ -f /usr/share/crypto++/TestVectors/lea.txt ] ;;
    nettle) gcc_finds gcc libnettle.so ;;
    botan) gcc_finds gcc libbotan-2.so ;;
    libfuzzer) ls "$(clang -print-resource-dir)"/lib/*/libclang_rt.fuzzer*.a ;;
    rsyslogd | dnsmasq | ovs-vswitchd | resize2fs | depmod) # not on a user's PATH
        command -v "$1" || [ -x "/usr/sbin/$1" ] || [ -x "/sbin/$1" ] ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

debian_package() {
    case $1 in
    python) echo python3-venv ;;
    # Debian 12's plain cargo has no `cargo info`.
    cargo) if [ "$(debian_release)" = 12 ]; then echo cargo-web; else echo cargo; fi ;;
    certificates) echo ca-certificates ;;
    newlib) echo libnewlib-arm-none-eabi ;;
    libc) echo libc6-dev ;;
    openssl-headers) echo libssl-dev ;;
    cmocka) echo libcmocka-dev ;;
    cryptopp) echo libcrypto++-dev ;;
    cryptopp-vectors) echo libcrypto++-utils ;;
    nettle) echo nettle-dev ;;
    botan) echo libbotan-2-dev ;;
    arm-none-eabi-gcc) echo gcc-arm-none-eabi ;;
    gcc-for-amd64) echo gcc-x86-64-linux-gnu libc6-dev-amd64-cross ;;
    gcc-for-arm64) echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross ;;
    gcc-for-armhf) echo gcc-arm-linux-gnueabihf libc6-dev-armhf-cross ;;
    qemu-aarch64) echo qemu-user ;;
    qemu-system-aarch64) echo qemu-system-arm ;;
    linux.uml) echo user-mode-linux ;;
    newuidmap) echo uidmap ;;
    resize2fs) echo e2fsprogs ;;
    depmod) echo kmod ;;
    dpkg-deb) echo dpkg ;;
    libfuzzer) echo libclang-rt-dev ;;
    llvm-symbolizer) echo llvm ;;
    luacheck) echo lua-check ;;
    dpkg-source) echo dpkg-dev ;;
    ip) echo iproute2 ;;
    snmpwalk) echo snmp ;;
    rsyslogd) echo rsyslog ;;
    ovs-vswitchd) echo openvswitch-switch ;;
    dnsmasq) echo dnsmasq-base ;;
    smilint) echo smitools ;;
    systemd-analyze) echo systemd ;;
    *) echo "$1" ;;
    esac
}

description() {
    case $1 in
    python) echo "Python 3.11 or later, with venv" ;;
    cargo) echo "cargo 1.82 or later" ;;
    newlib) echo "newlib for arm-none-eabi" ;;
    libc) echo "the C library's development files" ;;
    openssl-headers) echo "the headers of OpenSSL 3" ;;
    gcc-for-*) echo "gcc and the C library for Linux on ${1#gcc-for-}" ;;
    cryptopp) echo "Crypto++, with its headers" ;;
    cryptopp-vectors) echo "the test vectors of Crypto++, in /usr/share/crypto++" ;;
    nettle) echo "Nettle, with its headers" ;;
    libfuzzer) echo "the libFuzzer and sanitizer libraries of clang" ;;
    botan) echo "Botan 2, with its headers" ;;
    *) echo "$1" ;;
    esac
}

missing_among() {
    for tool; do
        has "$tool" || echo "$tool"
    done
}

is_root() {
    [ "$(id -u)" = 0 ]
}

as_root() {
    if is_root; then "$@"; else sudo "$@"; fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 \
        -o APT::Keep-Downloaded-Packages=false "$@" </dev/null
}

install_packages() {
    by_hand="apt-get update; apt-get install --no-install-recommends $*"
    say "these Debian packages are missing: $*"
    if ! is_root; then
        command -v sudo >/dev/null || die "run this as root, then make again: $by_hand"
        say "using sudo for apt-get, and for nothing else"
        sudo true || die "run this as root, then make again: $by_hand"
    fi
    say "installing them with apt-get, which can take some minutes"
    # An unrelated source may fail to update. What counts is whether our packages install.
    output=$(apt_get -q update 2>&1) || true
    # Nothing of the user's is removed unasked: cargo-web would replace Debian's cargo and rustc.
    if ! output=$(
        printf '%s\n' "$output"
        apt_get install --yes --no-install-recommends --no-remove "$@" 2>&1
    ); then
        printf '%s\n' "$output" | tail -n 15 | sed 's/^/    /' >&2
        die "apt-get failed; run this as root, then make again: $by_hand"
    fi
}

describe_missing() {
    for tool; do
        printf '    %s (in Debian: %s)\n' "$(description "$tool")" "$(debian_package "$tool")"
    done
}

# shellcheck disable=SC2046,SC2086 # Names of tools and packages are split on purpose.
require_tools() {
    missing=$(missing_among "$@")
    [ -n "$missing" ] || return 0
    if [ -n "$(debian_release)" ]; then
        install_packages $(for tool in $missing; do debian_package "$tool"; done)
        missing=$(missing_among $missing)
        [ -n "$missing" ] || return 0
        say "these are installed, but are not on the PATH or do not work:"
    else
        say "only on Debian 12 and 13 are packages installed for you. Install these, then make again:"
    fi
    describe_missing $missing >&2
    exit 1
}
