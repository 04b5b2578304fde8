package databricks_test

import (
	"fmt"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/databricks"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const (
	delivery    = "holdfast_databricks_log_delivery.this"
	credentials = "holdfast_databricks_credentials.this"
	storage     = "holdfast_databricks_storage_configuration.this"

	role = "arn:aws:iam::123456789012:role/log-writer"
)

// account holds someone else's credentials and storage configuration, which deliveries can use.
func account(options databricks.Options) *databricks.API {
	api := databricks.New(options)
	api.PlantCredentials(databricks.Account, "creds-1", "shared writer", role)
	api.PlantStorage(databricks.Account, "storage-1", "shared bucket", "shared-logs")
	return api
}

func auditDelivery(name, status string, workspaces ...int64) databricks.Delivery {
	return databricks.Delivery{
		Name: name, Status: status, Workspaces: workspaces,
		LogType: "AUDIT_LOGS", Format: "JSON", CredentialsID: "creds-1", StorageID: "storage-1",
	}
}

func deliveryBlock(label, logType, format, extra string) string {
	return fmt.Sprintf(`
resource "holdfast_databricks_log_delivery" %q {
  credentials_id           = "creds-1"
  storage_configuration_id = "storage-1"
  log_type                 = %q
  output_format            = %q
  %s
}`, label, logType, format, extra)
}

// auditConfig describes the same object as auditDelivery("audit", ...).
func auditConfig(extra string) string {
	return deliveryBlock("this", "AUDIT_LOGS", "JSON", "config_name = \"audit\"\n"+extra)
}

func usageConfig(extra string) string { return deliveryBlock("this", "BILLABLE_USAGE", "CSV", extra) }

func credentialsConfig(extra string) string {
	return fmt.Sprintf(`
resource "holdfast_databricks_credentials" "this" {
  credentials_name = "writer"
  role_arn         = %q
  %s
}`, role, extra)
}

func storageConfig(extra string) string {
	return fmt.Sprintf(`
resource "holdfast_databricks_storage_configuration" "this" {
  storage_configuration_name = "logs"
  bucket_name                = "acme-logs"
  %s
}`, extra)
}
