// Package gcsblob has only the scheme, by which Pulumi gets to the refusal in its authhelpers.
package gcsblob

const Scheme = "gs"
