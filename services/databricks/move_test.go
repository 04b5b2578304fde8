package databricks_test

import (
	"fmt"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/databricks"
)

// A workspace ID above 2^53, which a float64 would round.
const longWorkspace = 9007199254740993

func upstream(resourceType, attributes string, args ...any) acctest.Upstream {
	return acctest.Upstream{Provider: "databricks/databricks", Type: resourceType, Attributes: fmt.Sprintf(attributes, args...)}
}

func upstreamDelivery(t *testing.T) (*acctest.Terraform, acctest.Upstream, string) {
	api := account(databricks.Options{})
	id := api.Plant(databricks.Delivery{
		Name: "usage", LogType: "BILLABLE_USAGE", Format: "CSV", CredentialsID: "creds-1", StorageID: "storage-1",
		StartMonth: "2024-02", Workspaces: []int64{longWorkspace, 12},
	})
	tf := acctest.Start(t, api, usageConfig(fmt.Sprintf("config_name = \"usage\"\nworkspace_ids_filter = [%d, 12]", longWorkspace)))
	return tf, upstream("databricks_mws_log_delivery", `{
		"account_id": %[1]q, "config_id": %[2]q, "config_name": "usage", "credentials_id": "creds-1", "delivery_path_prefix": null,
		"delivery_start_time": "2024-02", "id": "%[1]s|%[2]s", "log_type": "BILLABLE_USAGE", "output_format": "CSV", "provider_config": [],
		"status": "ENABLED", "storage_configuration_id": "storage-1", "workspace_ids_filter": [%[3]d, 12]
	}`, databricks.Account, id, longWorkspace), databricks.Account + "|" + id
}

func TestMoveDelivery(t *testing.T) {
	t.Parallel()
	tf, old, id := upstreamDelivery(t)
	tf.MoveFrom(old, delivery)
	acctest.Equal(t, "ID", tf.Entry(delivery).ID(), id)
}

func TestMoveByRemoveAndImport(t *testing.T) {
	t.Parallel()
	tf, old, id := upstreamDelivery(t)
	tf.RemoveAndImport(old, delivery, id)
}

func TestMoveCredentials(t *testing.T) {
	t.Parallel()
	api := account(databricks.Options{})
	api.PlantCredentials(databricks.Account, "creds-2", "writer", role)
	// Upstream leaves account_id null when it comes from the provider block.
	acctest.Start(t, api, credentialsConfig("")).MoveFrom(upstream("databricks_mws_credentials", `{
		"account_id": null, "creation_time": 1700000000000, "credentials_id": "creds-2", "credentials_name": "writer",
		"external_id": %[1]q, "id": "%[1]s/creds-2", "role_arn": %[2]q
	}`, databricks.Account, role), credentials)
}

func TestMoveStorage(t *testing.T) {
	t.Parallel()
	api := account(databricks.Options{})
	api.PlantStorage(databricks.Account, "storage-2", "logs", "acme-logs")
	acctest.Start(t, api, storageConfig("")).MoveFrom(upstream("databricks_mws_storage_configurations", `{
		"account_id": %[1]q, "bucket_name": "acme-logs", "creation_time": 1700000000000, "id": "%[1]s/storage-2", "role_arn": null,
		"storage_configuration_id": "storage-2", "storage_configuration_name": "logs"
	}`, databricks.Account), storage)
}

func TestMoveRefusesWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	tf, old, _ := upstreamDelivery(t)

	future := old
	future.SchemaVersion = 3
	tf.PrepareMove(future, delivery).Fails("plan").Says("schema version 3", "removed block")

	other := old
	other.Type = "databricks_mws_networks"
	tf.PrepareMove(other, delivery).Fails("plan").Says("can be moved only from databricks_mws_log_delivery")
}
