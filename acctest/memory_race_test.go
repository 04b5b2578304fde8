//go:build race

package acctest_test

// The race detector cannot start under a data limit, since it maps its shadow memory up front.
const memoryCap = "unlimited"
