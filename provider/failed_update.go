package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// ApplyResourceChange mends what the SDK saves after a failed update. Whatever the resource stored,
// and even under Partial, the SDK puts back the planned value of every set that was wholly known, so
// an element that could not be removed would drop out of state.
func (s *server) ApplyResourceChange(ctx context.Context, request *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	response, err := s.GRPCProviderServer.ApplyResourceChange(ctx, request)
	isError := func(d *tfprotov5.Diagnostic) bool { return d.Severity == tfprotov5.DiagnosticSeverityError }
	if err != nil || response.NewState == nil || !slices.ContainsFunc(response.Diagnostics, isError) {
		return response, err
	}
	shape := s.resources[request.TypeName].CoreConfigSchema().ImpliedType()
	prior, isUpdate := decodeState(request.PriorState, shape)
	planned, stays := decodeState(request.PlannedState, shape)
	saved, exists := decodeState(response.NewState, shape)
	if !isUpdate || !stays || !exists {
		return response, nil
	}
	for name, value := range planned {
		if value.Type().IsSetType() && value.IsWhollyKnown() {
			saved[name] = prior[name]
		}
	}
	response.NewState.MsgPack, err = msgpack.Marshal(cty.ObjectVal(saved), shape)
	return response, err
}

// decodeState returns a state's attributes, and false if it has none.
func decodeState(state *tfprotov5.DynamicValue, shape cty.Type) (map[string]cty.Value, bool) {
	value, err := msgpack.Unmarshal(state.MsgPack, shape)
	if err != nil || value.IsNull() {
		return nil, false
	}
	return value.AsValueMap(), true
}
