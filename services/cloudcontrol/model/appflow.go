package model

import "slices"

const flowType = "AWS::AppFlow::Flow"

// flowProblems checks a rule that AppFlow enforces and its schema leaves out. A flow from S3 is
// known to do without.
func flowProblems(flow Value) []Problem {
	if flow.at(Pointer{"SourceFlowConfig", "ConnectorType"}).scalar == "S3" || slices.ContainsFunc(flow.members["Tasks"].items, selectsFields) {
		return nil
	}
	return []Problem{{Path: Pointer{"Tasks"}, Reason: `AppFlow needs a task with TaskType "Map_all", or a projection: ` +
		`one with TaskType "Filter" whose ConnectorOperator is "PROJECTION"`}}
}

func selectsFields(task Value) bool {
	taskType := task.members["TaskType"].scalar
	return taskType == "Map_all" || (taskType == "Filter" && slices.Contains(task.members["ConnectorOperator"].Texts(), "PROJECTION"))
}
