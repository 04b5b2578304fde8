//go:build !race

package acctest_test

// memoryCap is the data limit of a provider that meets hostile replies: 384 MiB, in KiB.
const memoryCap = "393216"
