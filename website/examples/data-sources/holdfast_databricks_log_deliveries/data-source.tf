data "holdfast_databricks_log_deliveries" "enabled" {
  status = "ENABLED"
}

output "enabled_deliveries" {
  value = { for delivery in data.holdfast_databricks_log_deliveries.enabled.log_deliveries : delivery.id => delivery.config_name }
}
