// The water's functions for Shader Graph's Custom Function node. Places and normals are in object space.
// The script in this folder sets every variable here.
#ifndef EDDYLINE_{{WATER}}_INCLUDED
#define EDDYLINE_{{WATER}}_INCLUDED

#include "recipe.hlsl"

float4 _ShallowColor;
float4 _DeepColor;
float4 _FoamColor;
float _ClearDepth;
float _RippleSize;
float _RippleStrength;
float _FlowCycle;
float _FoamAmount;
float _Roughness;
float _WaterSeconds;
float _WaterTime;
Texture2D<float4> _FlowMap;
Texture2D<float4> _ShoreMap;
Texture2D<float4> _RipplesMap;
Texture2D<float4> _CoastMap;
// Unity makes a sampler from the words of its name.
SamplerState eddyline_linear_clamp_sampler;
SamplerState eddyline_trilinear_repeat_sampler;

// Unity's z is the recipe's -z.
static const float3 EDDYLINE_MIRROR = float3(1.0, 1.0, -1.0);

// `Wave` is for WaterPixel: the normal's x and z, the rise, and the foam.
void WaterVertex_float(float3 Position, float3 Normal, out float3 Displaced, out float4 Wave)
{
    {{WATER}}_Surface wave = {{WATER}}_wave((Position * EDDYLINE_MIRROR).xz, int(_WaterSeconds), _WaterTime, _CoastMap);
    Displaced = Position + wave.displacement * EDDYLINE_MIRROR;
    Wave = float4((Normal * EDDYLINE_MIRROR + wave.normal).xz, wave.displacement.y, wave.foam);
}

void WaterPixel_float(float3 Position, float4 Wave, out float3 BaseColor, out float Alpha, out float3 Normal, out float Smoothness)
{
    {{WATER}}_Look look = { _ShallowColor.rgb, _DeepColor.rgb, _FoamColor.rgb, _ClearDepth, _RippleSize, _RippleStrength, _FlowCycle, _FoamAmount, _Roughness };
    float3 normal = float3(Wave.x, sqrt(saturate(1.0 - dot(Wave.xy, Wave.xy))), Wave.y);
    {{WATER}}_Shade shade = {{WATER}}_shade(
        look, (Position * EDDYLINE_MIRROR).xz, normal, Wave.z, Wave.w, int(_WaterSeconds), _WaterTime,
        _FlowMap, eddyline_linear_clamp_sampler,
        _ShoreMap, eddyline_linear_clamp_sampler,
        _RipplesMap, eddyline_trilinear_repeat_sampler);
    BaseColor = shade.color;
    Alpha = shade.opacity;
    Normal = shade.normal * EDDYLINE_MIRROR;
    Smoothness = 1.0 - shade.roughness;
}

#endif
