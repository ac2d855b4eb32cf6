"""A whole Debian machine under qemu, for bench_machine."""
