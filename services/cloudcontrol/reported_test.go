package cloudcontrol_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/cloudcontrol"
)

// Each test here is a fault that users of other providers report.

func flowOf(source, firstTask string, tasks int, extra ...string) string {
	return config(flow, fmt.Sprintf(`
	  FlowName                  = "orders"
	  TriggerConfig             = { TriggerType = "OnDemand" }
	  SourceFlowConfig          = { ConnectorType = %q }
	  DestinationFlowConfigList = [{ ConnectorType = "S3" }]
	  Tasks = concat(
	    [{ TaskType = %q, SourceFields = ["id"], ConnectorOperator = { CustomConnector = "PROJECTION" } }],
	    [for n in range(%d) : { TaskType = "Map", SourceFields = ["field${n}"], DestinationField = "field${n}" }],
	  )
	`, source, firstTask, tasks-1), extra...)
}

func TestAFlowOfSeventyTasks(t *testing.T) {
	s := start(t, options{}, flowOf("CustomConnector", "Filter", 70))
	tasks := func() int { return strings.Count(s.Stored(flow, "orders", "/Tasks"), "TaskType") }
	s.Apply().Warns(forgiven, "AlreadyExists")
	s.Settled()

	s.Config(flowOf("CustomConnector", "Filter", 71)).Apply().Warns(forgiven, "InternalFailure")
	acctest.Equal(t, "tasks", tasks(), 71)

	s.ends(update, ending{Code: "InternalFailure", Message: "Internal Failure"})
	s.Config(flowOf("CustomConnector", "Filter", 72)).Fails("apply").Says("InternalFailure")
	s.Plans(updates, "-refresh=false")
	s.Apply()
	acctest.Equal(t, "tasks", tasks(), 72)
	s.agrees(1)
	s.called(create, 1)
}

func TestAFlowThatIsSomeoneElsesIsNeverDeleted(t *testing.T) {
	s := start(t, options{}, flowOf("CustomConnector", "Filter", 70))
	s.Server.Inject(emulator.Rule{Route: create, Fault: emulator.Meanwhile(func() { s.Plant(flow, `{"FlowName": "orders", "Description": "a colleague's"}`) })})
	s.Fails("apply").Says(notOurs)
	s.Fails("apply").Says(notOurs)
	s.Destroy()
	acctest.Equal(t, "writes", s.Server.Writes(), []string{create})
}

func TestAFlowNeedsAProjection(t *testing.T) {
	s := start(t, options{}, flowOf("CustomConnector", "Map", 2))
	s.Fails("plan").Says("/Tasks", "Map_all", "PROJECTION")
	s.Config(flowOf("CustomConnector", "Map", 2, "skip_validation = true")).Fails("apply").Says("FAILED InvalidRequest")
	s.storesNothing()
	s.Config(flowOf("S3", "Map", 2)).Apply()
}

func gateway(arn string) string {
	return config(registration, fmt.Sprintf(`GlobalNetworkId = "global-network-1", TransitGatewayArn = %q`, arn))
}

const gatewayARN = "arn:aws:ec2:eu-west-1:123456789012:transit-gateway/tgw-1"

func TestARegistrationThatCanNeverBeRead(t *testing.T) {
	s := start(t, options{}, gateway("tgw-1"))
	s.Fails("apply").Says("Incorrect input", "an ID where an ARN belongs")
	s.storesNothing()
	s.Config(gateway(gatewayARN)).Apply()
	s.agrees(1)
}

func TestARegistrationThatCannotBeReadForAWhile(t *testing.T) {
	s := start(t, options{}, gateway(gatewayARN))
	unreadable := emulator.Rule{Route: get, Times: 3, When: emulator.After(create), Fault: cloudcontrol.Refuses("InvalidRequestException", "Incorrect input.")}
	s.ends(create, ending{Code: "AlreadyExists", Message: "Incorrect input.", Applied: true})
	s.Server.Inject(unreadable)
	s.Apply().Warns(forgiven)
	s.Server.Inject(unreadable)
	s.Settled()
	acctest.Equal(t, "ID", s.Entry(this).ID(), registration+",global-network-1|"+gatewayARN)
	s.Config(gateway(gatewayARN + "0")).Plans(replaces)
}

func TestADashboardThatExistsIsNotYetASuccess(t *testing.T) {
	board := func(name, template string) string {
		return config(dashboard, fmt.Sprintf(`AwsAccountId = "123456789012", DashboardId = "sales", Name = %q, SourceEntity = { Template = %q }`, name, template))
	}
	broke := ending{Code: "InternalFailure", Applied: true}
	s := start(t, options{}, board("Sales", "v1"))
	s.ends(create, broke)
	s.Fails("apply").Says("InternalFailure", "tainted")

	s.ends(create, ending{Code: "AlreadyExists", Applied: true})
	s.Apply().Warns(forgiven)
	s.ends(update, broke)
	s.Config(board("Revenue", "v1")).Apply().Warns(forgiven)
	s.holds("/Name", `"Revenue"`, "/SourceEntity/Template", `"v1"`)

	s.ends(update, broke)
	s.Config(board("Turnover", "v2")).Fails("apply").Says("InternalFailure")
	s.Apply()
	s.holds("/Name", `"Turnover"`, "/SourceEntity/Template", `"v2"`)
	s.called(update, 3)
	s.Settled()
}

func TestManyObjectsUnderThrottling(t *testing.T) {
	const count = 350
	s := start(t, options{}, config(logGroup, `LogGroupName = "app-${count.index}"`, fmt.Sprint("count = ", count)))
	s.Server.Inject(emulator.Rule{Route: "describe type", Times: 2, Fault: emulator.Throttled})
	s.Server.Inject(emulator.Rule{Route: create, Times: 20, Fault: cloudcontrol.Ends(ending{Code: "Throttling", Message: "Rate exceeded"})})
	s.Apply("-parallelism=50")
	s.agrees(count)
	s.called(create, count+20)
	// One for the plan's process and one for the apply's, after the two that were throttled.
	s.called("describe type", 4)

	// The SDK's own quota would be spent after 100 retries.
	throttled := s.Server.Inject(emulator.Rule{Route: get, Times: 110, Fault: emulator.Throttled, When: func(_ emulator.Call, earlier []emulator.Call) bool {
		return len(earlier)%4 == 0
	}})
	s.PlansNothing("-parallelism=50")
	acctest.Equal(t, "throttled reads", throttled.Fired(), 110)
}

const deployRole = `RoleName = "deploy", AssumeRolePolicyDocument = { Version = "2012-10-17" }`

func TestACreateWaitsForAConcurrentOneAndThenJudges(t *testing.T) {
	s := start(t, options{}, config(role, deployRole))
	s.Server.Inject(emulator.Rule{Route: create, Fault: emulator.Meanwhile(func() {
		s.StartRival(role, `{"RoleName": "deploy", "AssumeRolePolicyDocument": {"Version": "2012-10-17"}}`, s.once(status))
	})})
	s.Fails("apply").Says(notOurs)
	s.storesNothing()
	s.called(create, 1)
}

func TestEveryWriteWaitsForAConcurrentOperation(t *testing.T) {
	t.Parallel()
	for name, hidden := range map[string]bool{"named": false, "not named": true} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{HideRival: hidden}, "")
			for _, step := range [][2]string{{create, config(role, deployRole)}, {update, config(role, deployRole+`, Description = "CI"`)}, {remove, ""}} {
				s.Server.ForgetCalls()
				s.Occupy(role, "deploy", func() bool { return s.once(status)() || len(s.Server.Calls(step[0])) > 1 })
				s.Config(step[1]).Apply()
				s.called(step[0], 2)
			}
			s.agrees(0)
		})
	}
}

func TestAWriteOnlyAndCreateOnlyPropertyIsNotSentAgain(t *testing.T) {
	restored := func(snapshot string, size int) string {
		return config(database, fmt.Sprintf(`Name = "db", Snapshot = %q, Storage = { Size = %d, Seed = "s", Zone = "a" }`, snapshot, size))
	}
	s := start(t, options{GuardParents: true}, restored("monday", 10))
	s.Apply()
	s.Config(restored("monday", 20)).Apply()
	s.holds("/Storage/Size", "20", "/Snapshot", `"monday"`)
	s.Config(restored("tuesday", 20)).Plans(replaces)
}

func TestAPatchIsBuiltAgainstAFreshRead(t *testing.T) {
	s := start(t, options{}, config(logGroup, `LogGroupName = "app", RetentionInDays = 7, KmsKeyId = "arn:key"`))
	s.Apply()
	s.Edit(logGroup, "app", `{"RetentionInDays": null, "KmsKeyId": null}`)
	s.Config(logs(30)).Apply("-refresh=false")
	s.holds("/RetentionInDays", "30", "/KmsKeyId", "")
}

func TestJSONTextThatIsLaidOutAnewIsNoChange(t *testing.T) {
	s := start(t, options{}, config(role, `RoleName = "deploy", AssumeRolePolicyDocument = jsonencode({ Version = "2012-10-17", Id = "x" })`))
	s.Apply().NeverSays("does not read back")
	s.Settled()
	s.Edit(role, "deploy", `{"AssumeRolePolicyDocument": {"Id": "x", "Version": "2012-10-17"}}`)
	s.Settled()
}

func TestAMinimalBucketWithTagsStaysAsItIs(t *testing.T) {
	s := start(t, options{}, config(bucket, `Tags = [for key in ["a", "b", "c"] : { Key = key, Value = "1" }]`))
	s.Apply()
	properties := s.Entry(this).Attr("properties")
	acctest.Equal(t, "changes of a second apply", len(s.Apply().Changes), 0)
	acctest.Equal(t, "properties after a read in another order", s.Entry(this).Attr("properties"), properties)
}

func TestAPatternThatGoCannotCompileIsLeftToAWS(t *testing.T) {
	s := start(t, options{}, config(logGroup, `LogGroupName = "aws/reserved", KmsKeyId = "key"`))
	s.Fails("plan").Says("/KmsKeyId: it must match the pattern").NeverSays("/LogGroupName")
	s.Config(config(logGroup, `LogGroupName = "aws/reserved"`)).Fails("apply").Says("ValidationException")
	s.storesNothing()
}
