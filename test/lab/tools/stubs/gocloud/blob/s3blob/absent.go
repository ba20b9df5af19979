// Package s3blob registers no driver, so Pulumi refuses a backend at s3://.
package s3blob
