<svg xmlns="http://www.w3.org/2000/svg" width="760" height="400" viewBox="0 0 760 400" role="img" aria-label="{{ title }}" font-family="system-ui, sans-serif" font-size="12" fill="#5c6572">
<rect width="760" height="400" fill="#fff"/>
<text x="24" y="32" font-size="15" font-weight="600" fill="#191d24">{{ title }}</text>
{% for name, value in figures %}
<g transform="translate({{ 24 + 120 * loop.index0 }} 48)">
<rect width="112" height="56" rx="8" fill="#f5f6f8"/>
<text x="12" y="19">{{ name }}</text>
<text x="12" y="45" font-size="22" font-weight="600" fill="#191d24">{{ value }}</text>
</g>
{% endfor %}
<g font-size="13" font-weight="600" fill="#191d24">
<text x="24" y="136">J over the life</text>
<text x="420" y="136">J by family, at the end</text>
</g>
{% if chart.curves|length > 1 %}
<path d="M170 132h20" stroke="#0072b2" stroke-width="2"/>
<text x="195" y="136">agent</text>
<path d="M246 132h20" stroke="#d55e00" stroke-width="2" stroke-dasharray="5 4"/>
<text x="271" y="136">exact observer</text>
{% endif %}
<g transform="translate(56 156)">
{% for tick in chart.y_ticks %}<text x="-8" y="{{ (204 - 2 * tick.at)|round(1) }}" text-anchor="end">{{ tick.label }}</text>{% endfor %}
{% for tick in chart.x_ticks %}<text x="{{ (3.2 * tick.at)|round(1) }}" y="217" text-anchor="middle">{{ tick.label }}</text>{% endfor %}
<text x="160" y="234" text-anchor="middle">{{ chart.x_label }}</text>
<g transform="matrix(3.2 0 0 -2 0 200)" fill="none" stroke-linejoin="round" stroke-linecap="round">
<path d="{% for tick in chart.y_ticks %}M0 {{ tick.at }}H100{% endfor %}" stroke="#e1e4e9" vector-effect="non-scaling-stroke"/>
{% for curve in chart.curves %}
<path d="{{ curve.line }}" stroke-width="{{ 7 if curve.is_dot else 2 }}" vector-effect="non-scaling-stroke" {% if loop.first %}stroke="#0072b2"{% else %}stroke="#d55e00" stroke-dasharray="5 5"{% endif %}/>
{% endfor %}
</g>
</g>
<g transform="translate(510 156)">
{% for tick in bar_ticks %}
<path d="M{{ (1.85 * tick.at)|round(1) }} 0V200" stroke="#e1e4e9"/>
<text x="{{ (1.85 * tick.at)|round(1) }}" y="217" text-anchor="middle">{{ tick.label }}</text>
{% endfor %}
{% for bar in bars %}
<g transform="translate(0 {{ (200 * (loop.index - 0.5) / bars|length)|round(1) }})" fill="#191d24">
<text x="-90" y="4">{{ bar.name }}</text>
<rect x="{{ (1.85 * bar.stretch[0])|round(1) }}" y="-7" width="{{ (1.85 * bar.stretch[1])|round(1) }}" height="14" fill="{{ "#0072b2" if bar.in_j else "#9ccbe8" }}"/>
<text x="226" y="4" text-anchor="end" font-weight="600">{{ bar.value }}</text>
</g>
{% endfor %}
{% if bars|rejectattr("in_j")|list %}<text x="92" y="234" text-anchor="middle">pale bars are not part of J</text>{% endif %}
</g>
</svg>
