package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services"
)

// server is the SDK's server plus the few things that its helper/schema package cannot express.
type server struct {
	*schema.GRPCProviderServer
	resources map[string]*schema.Resource
	moves     []services.Move
}

// NewServer returns the provider, ready to be served.
func NewServer(version string) tfprotov5.ProviderServer {
	all := allServices()
	provider := assemble(version, all)
	s := &server{GRPCProviderServer: schema.NewGRPCProviderServer(provider), resources: provider.ResourcesMap}
	for _, service := range all {
		s.moves = append(s.moves, service.Moves...)
	}
	return s
}

func (s *server) GetMetadata(ctx context.Context, request *tfprotov5.GetMetadataRequest) (*tfprotov5.GetMetadataResponse, error) {
	response, err := s.GRPCProviderServer.GetMetadata(ctx, request)
	if err == nil {
		response.ServerCapabilities.MoveResourceState = true
	}
	return response, err
}

func (s *server) GetProviderSchema(ctx context.Context, request *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	response, err := s.GRPCProviderServer.GetProviderSchema(ctx, request)
	if err == nil {
		response.ServerCapabilities.MoveResourceState = true
	}
	return response, err
}

// PlanResourceChange marks the second of the two plans that Terraform makes for a replacement. It has
// no prior state, as a create has, but it carries the first one's private data, which the SDK hides.
func (s *server) PlanResourceChange(ctx context.Context, request *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	if fresh, err := request.PriorState.IsNull(); err == nil && fresh && len(request.PriorPrivate) > 0 {
		ctx = services.AsReplacement(ctx)
	}
	return s.GRPCProviderServer.PlanResourceChange(ctx, request)
}
