data "holdfast_cloudcontrol_resource" "audit" {
  type_name  = "AWS::Logs::LogGroup"
  identifier = "/platform/audit"
}

output "audit_retention" {
  value = jsondecode(data.holdfast_cloudcontrol_resource.audit.properties).RetentionInDays
}
