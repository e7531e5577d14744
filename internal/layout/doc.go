// Package layout holds the test that keeps the module's imports in order.
package layout
