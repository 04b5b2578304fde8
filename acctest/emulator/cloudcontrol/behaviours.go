package cloudcontrol

import (
	"encoding/json"
	"slices"
	"strings"
)

// behaviour is what a type's handlers do that its schema does not say.
type behaviour struct {
	// fill adds the service's defaults to a model, and rewrites its values.
	fill func(model Document)
	// ending says how a create or update of a model ends, if not in success.
	ending func(operation string, model Document) *Ending
	// unreadable is the read handler's complaint about an identifier, if it has one.
	unreadable func(identifier string) string
}

var behaviours = map[string]behaviour{
	"AWS::Logs::LogGroup": {fill: defaults(Document{"LogGroupClass": "STANDARD"})},
	"AWS::EC2::VPC":       {fill: defaults(Document{"EnableDnsSupport": true, "EnableDnsHostnames": false, "InstanceTenancy": "default"})},
	"AWS::IAM::Role":      {fill: defaults(Document{"Path": "/", "MaxSessionDuration": json.Number("3600")})},
	"AWS::S3::Bucket":     {fill: defaults(Document{"ObjectLockEnabled": false, "AccessControl": "Private"})},
	"AWS::AppFlow::Flow":  {fill: defaults(Document{"KMSArn": "arn:aws:kms:" + Region + ":" + Account + ":key/appflow"}), ending: flowEnding},

	"AWS::NetworkManager::TransitGatewayRegistration": {ending: registrationEnding, unreadable: registrationComplaint},
	"Holdfast::Sandbox::Database":                     {fill: fillDatabase},
}

func defaults(values Document) func(Document) {
	return func(model Document) {
		for name, value := range values {
			if model[name] == nil {
				model[name] = value
			}
		}
	}
}

// With this many tasks, the handler does its work and then reports that it failed.
const manyTasks = 60

func flowEnding(operation string, flow Document) *Ending {
	tasks, _ := flow["Tasks"].([]any)
	selects := slices.ContainsFunc(tasks, func(item any) bool {
		task, _ := item.(Document)
		return task["TaskType"] == "Map_all" || (task["TaskType"] == "Filter" && strings.Contains(encode(task["ConnectorOperator"]), `"PROJECTION"`))
	})
	switch {
	case !selects && (pointer{"SourceFlowConfig", "ConnectorType"}).text(flow) != "S3":
		return &Ending{Code: "InvalidRequest", Message: "Invalid request provided: a projection task or a Map_all task is required"}
	case len(tasks) < manyTasks:
		return nil
	case operation == "CREATE":
		return &Ending{Code: "AlreadyExists", Message: "Resource of type 'AWS::AppFlow::Flow' already exists.", Applied: true}
	default:
		return &Ending{Code: "InternalFailure", Message: "Internal Failure", Applied: true}
	}
}

// registrationEnding reports bad input as AlreadyExists, as the published handler does.
func registrationEnding(_ string, registration Document) *Ending {
	if complaint := registrationComplaint("|" + pointer{"TransitGatewayArn"}.text(registration)); complaint != "" {
		return &Ending{Code: "AlreadyExists", Message: complaint}
	}
	return nil
}

func registrationComplaint(identifier string) string {
	if strings.Contains(identifier, "|arn:") {
		return ""
	}
	return "Incorrect input. (Service: NetworkManager, Status Code: 400)"
}

func fillDatabase(database Document) {
	defaults(Document{"Port": json.Number("5432")})(database)
	if version, is := database["Version"].(string); is && !strings.Contains(version, ".") {
		database["Version"] = version + ".4"
	}
	pointer{"Users", "*", "Role"}.visit(database, func(user Document, _ string) { defaults(Document{"Role": "reader"})(user) })
}
